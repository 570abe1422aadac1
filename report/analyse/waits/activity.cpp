#include "report/analyse/activity.hpp"

#include "report/analyse/waits/hold_up.hpp"

namespace mpireq::analyse {
namespace {

class ActivitySteps : public replay::Consumer {
 public:
  ActivitySteps(const Job& job, const std::vector<replay::Survey>& surveys, std::size_t most_rows,
                std::size_t steps)
      : row_of_(surveys.size(), -1) {
    const std::vector<const Rank*> ranks = job.selected_ranks();
    const std::size_t in_a_row = (ranks.size() + most_rows - 1) / most_rows;
    double end_ns = -1e18;
    for (std::size_t index = 0; index < ranks.size(); ++index) {
      const std::int64_t number = ranks[index]->number();
      if (index % in_a_row == 0) {
        activity.rows.push_back({number, number, std::vector<Activity::Cell>(steps)});
        sizes_.push_back(0);
      }
      activity.rows.back().last_rank = number;
      sizes_.back() += 1;
      row_of_[number] = static_cast<int>(activity.rows.size()) - 1;
      if (!surveys[number].rank) continue;
      start_ns_ = std::min(start_ns_, surveys[number].start_ns);
      end_ns = std::max(end_ns, surveys[number].end_ns());
    }
    activity.step_ns = std::max((end_ns - start_ns_) / static_cast<double>(steps), 1.0);
    leads_.assign(activity.rows.size(), std::vector<float>(steps));
  }

  void left(const replay::Call& call, const replay::VectorClock& /*clock*/) override {
    const int row = row_of_[call.rank];
    if (row < 0 || call.depth > 0) return;
    std::vector<Activity::Cell>& cells = activity.rows[row].cells;
    const auto step_at = [&](std::int64_t ns) {
      const double step = (static_cast<double>(ns) - start_ns_) / activity.step_ns;
      return std::clamp(step, 0.0, static_cast<double>(cells.size()));
    };
    const double began = step_at(call.began_ns);
    const double came = step_at(call.began_ns + waits::find_hold_up(call).waited_ns);
    const double ended = step_at(call.ended_ns);
    for (auto index = static_cast<std::size_t>(began); static_cast<double>(index) < ended;
         ++index) {
      const auto share_until = [&](double end) {
        const auto step = static_cast<double>(index);
        return static_cast<float>(std::max(std::min(end, step + 1) - std::max(began, step), 0.0) /
                                  sizes_[row]);
      };
      Activity::Cell& cell = cells[index];
      const float share = share_until(ended);
      cell.in_mpi = std::min(cell.in_mpi + share, 1.0F);
      cell.waiting = std::min(cell.waiting + share_until(came), cell.in_mpi);
      // A majority vote, weighted by time.
      const auto site = static_cast<std::int32_t>(call.site.id);
      float& lead = leads_[row][index];
      lead += cell.site == site ? share : -share;
      if (lead >= 0) continue;
      lead = -lead;
      cell.site = site;
    }
  }

  Activity activity;

 private:
  std::vector<int> row_of_;
  std::vector<double> sizes_;
  std::vector<std::vector<float>> leads_;
  double start_ns_ = 1e18;
};

}  // namespace

Activity find_activity(const Job& job, std::size_t most_rows, std::size_t steps) {
  if (!job.slowness.is_traced) return {};
  const std::vector<replay::Survey> surveys = replay::survey(job);
  ActivitySteps found(job, surveys, most_rows, steps);
  replay::replay_in_time(job, surveys, found);
  return std::move(found.activity);
}

}  // namespace mpireq::analyse
