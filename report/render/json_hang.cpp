#include "report/render/json_hang.hpp"

namespace mpireq::render {
namespace {

using analyse::Job;
using json::Writer;

void write_place(Writer& out, const Job& job, const analyse::Place& place) {
  out("ranks", place.ranks);
  out("role", name(place.role));
  out("state", place.state);
  out("idle_ns", place.idle_ns);
  out("arguments", place.arguments);
  out("waits_for", place.waits_for);
  out("waits_for_places", place.waits_for_places);
  out("any_of", place.any_of);
  write_call(out, job, place.site);
  out.key("requests").array(place.requests, [&](const analyse::AwaitedRequests& requests) {
    out.object([&] {
      out("count", requests.count);
      out("arguments", requests.arguments);
      write_call(out, job, requests.site);
    });
  });
}

void write_near_miss(Writer& out, const Job& job, const analyse::NearMiss& miss) {
  out("kind", miss.kind);
  out("examples", miss.examples);
  out("ranks", miss.ranks);
  write_call(out, job, miss.site);
  out.key("other").object([&] {
    out("ranks", miss.other_ranks);
    write_call(out, job, miss.other_site);
  });
}

}  // namespace

void write_call(Writer& out, const Job& job, std::optional<analyse::SiteId> id) {
  static const analyse::Site none;
  const analyse::Site& site = id ? job.sites[*id] : none;
  out("routine", site.routine);
  out.key("stack").array(site.stack, [&](const auto* frame) { out.value(*frame); });
}

void write_hang(Writer& out, const Job& job) {
  const analyse::HangAnalysis& hang = job.hang;
  out("summary", hang.summary);
  out("culprits", hang.culprits);
  out("failed_first", hang.failed_first);
  out("deadlocked", hang.deadlocked);
  out.key("places").array(
      hang.places, [&](const auto& place) { out.object([&] { write_place(out, job, place); }); });
  out.key("near_misses").array(hang.near_misses, [&](const auto& miss) {
    out.object([&] { write_near_miss(out, job, miss); });
  });
}

}  // namespace mpireq::render
