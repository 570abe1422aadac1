// The rows of the table, from which the page also builds the flame graph.
#include "report/html/job_data.hpp"
#include "report/render/facts.hpp"

namespace mpireq::html {
namespace {

constexpr std::size_t most_rows = 1000;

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

}  // namespace

void write_profile(JobData& data) {
  auto& out = data.out;
  const auto sites = data.job.sites_by_cost();
  out.objects("sites", data.first(sites, most_rows, "call sites, those with the least time"),
              [&](const analyse::Site* site) {
                out("call", data.calls.number(site));
                out("requests", site->requests);
                out("facts", render::facts_of(*site));
                write_figures(data, site->figures);
              });
  out.objects("routines", data.job.routines, [&](const auto& routine) {
    out("routine", routine.first);
    out("facts", render::facts_of(routine.second));
    write_figures(data, routine.second);
  });
}

}  // namespace mpireq::html
