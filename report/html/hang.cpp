// Where the ranks of an unfinished job stood: the nodes and the edges of the wait-for graph.
#include "report/analyse/hang/hang_analysis.hpp"
#include "report/html/job_data.hpp"

namespace mpireq::html {
namespace {

constexpr std::size_t most_places = 100;
constexpr std::size_t most_requests = 8;

void write_place(JobData& data, const analyse::Place& place) {
  auto& out = data.out;
  out("ranks", analyse::name_ranks(place.ranks));
  out("role", name(place.role));
  out("state", place.state);
  if (place.site) out("call", data.call(*place.site));
  if (place.current && (place.state == "outside" || place.in_own_code)) {
    out("current", data.call(*place.current));
    out("motion", name_motion(place));
  }
  out("process", place.pid == 0 || place.state == "finalized" ? "" : name_process(place));
  out("arguments", describe(place.arguments, 1));
  out("idle_ns", place.idle_ns);
  out("waits_for", place.waits_for.empty() ? "" : name_awaited(place));
  out("any_of", place.any_of && place.waits_for.size() > 1);
  out.key("edges").array(place.waits_for_places, [&](std::size_t target) {
    if (target < most_places) out.value(target);
  });
  const auto plural = "sites whose requests are awaited on " + analyse::name_ranks(place.ranks);
  out.objects("requests", data.first(place.requests, most_requests, plural), [&](const auto& one) {
    out("count", one.count);
    out("arguments", describe(one.arguments, one.count));
    out("call", data.call(one.site));
  });
}

}  // namespace

void write_hang(JobData& data) {
  const analyse::HangAnalysis& hang = data.job.hang;
  data.out("summary", hang.summary);
  data.out("cause", hang.cause);
  data.out("unproven", hang.unproven);
  data.out.objects("places", data.first(hang.places, most_places, "places at which ranks stood"),
                   [&](const analyse::Place& place) { write_place(data, place); });
}

}  // namespace mpireq::html
