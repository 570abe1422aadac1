// What the charts show of the ranks: their time, their traffic and their live requests.
#include <algorithm>
#include <array>
#include <cmath>

#include "report/analyse/balance.hpp"
#include "report/html/job_data.hpp"

namespace mpireq::html {
namespace {

constexpr double most_steps = 256;

void write_bin(JobData& data, const analyse::RankList& ranks, const analyse::RankList& late) {
  auto& out = data.out;
  std::vector<const format::RankReport*> reports;
  for (const std::int64_t number : ranks) {
    if (const auto* rank = data.job.find_rank(number)) reports.push_back(&rank->report);
  }
  out("name", analyse::name_ranks(ranks));
  out("first", ranks.front());
  out("count", reports.size());
  out("late", std::ranges::any_of(
                  ranks, [&](auto rank) { return std::ranges::binary_search(late, rank); }));
  if (reports.empty()) return;
  const auto mean = [&](std::uint64_t format::RankReport::*time) {
    std::uint64_t sum = 0;
    for (const auto* report : reports) sum += report->*time;
    return sum / reports.size();
  };
  out("host", reports.front()->host);
  out("profiled_ns", mean(&format::RankReport::profiled_ns));
  out("mpi_ns", mean(&format::RankReport::mpi_ns));
  out("wait_ns", mean(&format::RankReport::wait_ns));
  // A mean would hide the one rank that the others wait for.
  const auto* least = std::ranges::min(reports, {}, &format::RankReport::mpi_ns);
  out("least_rank", least->rank);
  out("least_ns", least->mpi_ns);
}

// [from, to, bytes, messages] for each pair of bins that has any.
void write_traffic(JobData& data) {
  const std::size_t size = data.bins.size();
  std::vector<std::array<std::uint64_t, 4>> cells(size * size);
  std::uint64_t elsewhere = 0;
  for (const auto* rank : data.job.selected_ranks()) {
    const std::size_t from = *data.bins.of(rank->number());
    for (const auto& peer : rank->peers.all()) {
      if (const auto to = data.bins.of(peer.rank)) {
        auto& cell = cells[from * size + *to];
        cell = {from, *to, cell[2] + peer.bytes, cell[3] + peer.messages};
      } else if (peer.rank >= 0) {
        elsewhere += peer.messages;
      }
    }
  }
  std::erase_if(cells, [](const auto& cell) { return cell[3] == 0; });
  data.out("traffic", cells);
  if (elsewhere == 0) return;
  data.left_out.push_back(analyse::counted(elsewhere, "message") + " to ranks outside --rank");
}

// Each rank chose its own interval. A step is no shorter than any, so an interval meets two at
// most.
void write_live_requests(JobData& data) {
  const auto ranks = data.job.selected_ranks();
  double end_ns = 0;
  double step_ns = 1;
  for (const auto* rank : ranks) {
    const auto& [interval_ns, live] = rank->report.timeline;
    end_ns = std::max(end_ns, static_cast<double>(interval_ns) * static_cast<double>(live.size()));
    step_ns = std::max(step_ns, static_cast<double>(interval_ns));
  }
  // A rank's last interval reaches past its end.
  end_ns = std::min(end_ns, static_cast<double>(data.job.elapsed_ns));
  step_ns *= std::max(std::ceil(end_ns / step_ns / most_steps), 1.0);
  const auto steps = static_cast<std::size_t>(std::ceil(end_ns / step_ns));
  std::vector<std::uint64_t> most(steps);
  std::vector<double> mean(steps);
  for (const auto* rank : ranks) {
    const auto& [interval_ns, live] = rank->report.timeline;
    const double width = static_cast<double>(interval_ns) / step_ns;
    std::vector<std::uint64_t> own(steps);
    for (std::size_t index = 0; index < live.size(); ++index) {
      const auto start = static_cast<double>(index);
      const double end = std::min(std::ceil((start + 1) * width), static_cast<double>(steps));
      for (auto step = static_cast<std::size_t>(start * width); static_cast<double>(step) < end;
           ++step) {
        own[step] = std::max(own[step], live[index]);
      }
    }
    for (std::size_t step = 0; step < steps; ++step) {
      most[step] = std::max(most[step], own[step]);
      mean[step] += analyse::ratio(own[step], ranks.size());
    }
  }
  data.out.key("live").object([&] {
    data.out("end_ns", end_ns);
    data.out("step_ns", step_ns);
    data.out("most", most);
    data.out("mean", mean);
  });
}

}  // namespace

void write_ranks(JobData& data) {
  const auto late = analyse::find_lateness(data.job).value_or(analyse::Lateness()).ranks;
  std::vector<analyse::RankList> bins;
  for (std::size_t bin = 0; bin < data.bins.size(); ++bin) {
    bins.push_back(data.bins.ranks_in(bin));
  }
  data.out("bin_width", data.bins.width());
  data.out.objects("bins", bins, [&](const auto& ranks) { write_bin(data, ranks, late); });
  write_traffic(data);
  write_live_requests(data);
}

}  // namespace mpireq::html
