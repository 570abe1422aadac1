// The cells of the timeline. The fewer the ranks, the finer its steps.
#include "report/analyse/activity.hpp"

#include <algorithm>
#include <cmath>

#include "report/html/job_data.hpp"

namespace mpireq::html {
namespace {

constexpr std::size_t most_cells = 1 << 18;  // of all jobs together
constexpr std::size_t fewest_time_steps = 16;
constexpr std::size_t most_time_steps = 1 << 14;

std::uint64_t hundredths(float share) { return std::lround(std::clamp(share, 0.0F, 1.0F) * 100); }

// Three digits to the base 101, as timeline.js reads them. The highest is 0 for no call.
std::uint64_t pack(JobData& data, const analyse::Activity::Cell& cell) {
  const std::uint64_t call = cell.site < 0 ? 0 : data.call(cell.site) + 1;
  return (call * 101 + hundredths(cell.in_mpi)) * 101 + hundredths(cell.waiting);
}

}  // namespace

void write_activity(JobData& data) {
  auto& out = data.out;
  const std::size_t rows = data.bins.size();
  if (!data.job.slowness.is_traced || rows == 0) return;
  const std::size_t steps =
      std::clamp(most_cells / data.traced_jobs / rows, fewest_time_steps, most_time_steps);
  const analyse::Activity activity = analyse::find_activity(data.job, rows, steps);
  if (activity.rows.empty()) return;
  out.key("activity").object([&] {
    out("step_ns", activity.step_ns);
    out.objects("rows", activity.rows, [&](const analyse::Activity::Row& row) {
      out("first", row.first_rank);
      out("last", row.last_rank);
      out.key("cells").array(row.cells, [&](const auto& cell) { out.value(pack(data, cell)); });
    });
  });
}

}  // namespace mpireq::html
