// The rows of the table, from which the page also builds the flame graph.
#include "report/html/sheet.hpp"
#include "report/render/facts.hpp"

namespace mpireq::html {
namespace {

constexpr std::size_t most_rows = 1000;

void write_figures(Sheet& sheet, const analyse::Figures& figures) {
  auto& out = sheet.out;
  out("time_ns", figures.time_ns);
  out("calls", figures.calls);
  out("max_ns", figures.max_ns);
  out("bytes", figures.bytes);
  out("sizes", figures.sizes);
  out("ranks", figures.by_rank.size());
  out("slowest", figures.slowest());
  std::vector<std::uint64_t> by_bin(sheet.bins.size());
  for (const auto& share : figures.by_rank) by_bin[*sheet.bins.of(share.rank)] += share.time_ns;
  out("by_bin", by_bin);
}

}  // namespace

void write_profile(Sheet& sheet) {
  auto& out = sheet.out;
  const auto sites = sheet.job.sites_by_cost();
  sheet.list("sites", sheet.first(sites, most_rows, "call sites, those with the least time"),
             [&](const analyse::Site* site) {
               out("call", sheet.calls.number(site));
               out("requests", site->requests);
               out("facts", render::facts_of(*site));
               write_figures(sheet, site->figures);
             });
  sheet.list("routines", sheet.job.routines, [&](const auto& routine) {
    out("routine", routine.first);
    out("facts", render::facts_of(routine.second));
    write_figures(sheet, routine.second);
  });
}

}  // namespace mpireq::html
