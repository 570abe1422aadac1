// The rows of the table, from which the page also builds the flame graph.
#include <set>

#include "report/html/job_data.hpp"
#include "report/render/facts.hpp"
#include "report/render/row_names.hpp"

namespace mpireq::html {
namespace {

constexpr std::size_t most_rows = 1000;
constexpr std::size_t most_stacks = 2000;
constexpr std::size_t fork_width = 100;

void write_figures(JobData& data, const analyse::Figures& figures) {
  auto& out = data.out;
  out("time_ns", figures.time_ns);
  out("calls", figures.calls);
  out("max_ns", figures.max_ns);
  out("bytes", figures.bytes);
  out("sizes", figures.sizes);
  out("ranks", figures.by_rank.size());
  out("slowest", figures.slowest());
  std::vector<std::uint64_t> by_bin(data.bins.size());
  for (const auto& share : figures.by_rank) by_bin[*data.bins.of(share.rank)] += share.time_ns;
  out("by_bin", by_bin);
}

// The flame graph needs the costliest stacks of the whole job, whatever their lines.
std::set<const analyse::Site*> costliest_stacks(const analyse::Job& job) {
  auto sites = job.sites_by_time();
  sites.resize(std::min(sites.size(), most_stacks));
  return {sites.begin(), sites.end()};
}

void write_stacks(JobData& data, const analyse::Line& line,
                  const std::set<const analyse::Site*>& costliest) {
  auto& out = data.out;
  const auto end = std::find_if(line.stacks.begin() + 1, line.stacks.end(),
                                [&](const auto& stack) { return !costliest.contains(stack.site); });
  out("stack_count", line.stacks.size());
  out.objects("stacks", std::span(line.stacks.begin(), end), [&](const analyse::LineStack& stack) {
    out("call", data.calls.number(*stack.site));
    out("forks", line.sum || !stack.forks.empty() ? render::name_forks(stack, fork_width) : "");
    out("time_ns", stack.site->figures.time_ns);
    out("calls", stack.site->figures.calls);
  });
}

}  // namespace

void write_profile(JobData& data) {
  auto& out = data.out;
  const auto lines = analyse::lines_by_time(data.job, data.grouping);
  const auto costliest = costliest_stacks(data.job);
  out("grouping", data.grouping == analyse::Grouping::line ? "line" : "stack");
  out.objects("sites", data.first(lines, most_rows, "call sites, those with the least time"),
              [&](const analyse::Line& line) {
                out("call", data.calls.number(line.site()));
                out("facts", render::facts_of(line.site()));
                write_figures(data, line.site().figures);
                write_stacks(data, line, costliest);
              });
  out.objects("routines", data.job.routines, [&](const auto& routine) {
    out("routine", routine.first);
    out("facts", render::facts_of(routine.second));
    write_figures(data, routine.second);
  });
}

}  // namespace mpireq::html
