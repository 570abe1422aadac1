#include "interpose/checks/misuse.hpp"

#include <fmt/format.h>

#include "interpose/checks/findings.hpp"
#include "interpose/checks/inspection.hpp"
#include "interpose/track/rank.hpp"
#include "report/format/rank_activity.hpp"

namespace mpireq::checks {
namespace {

namespace trait = state::trait;

// In which states a request accepts a use.
enum Accepted : std::uint8_t { never = 0, active = 1, inactive = 2, always = 3 };

struct Rule {
  int kind;
  std::uint16_t only_with;  // a trait of the creating routine, or 0
  std::array<Accepted, 6> by_use;
};

// From MPI 4.1 and 5.0, whatever a library lets pass. The first row that fits counts.
// clang-format off
constexpr std::array<Rule, 13> rules{{
  //                                                    start     cancel  free      ready   arrived complete
  {MPIREQ_KIND_ISEND,                 0,                 {never,    active, always,   never,  never,  never}},
  {MPIREQ_KIND_IRECV,                 0,                 {never,    active, always,   never,  never,  never}},
  {MPIREQ_KIND_ISENDRECV,             0,                 {never,    active, always,   never,  never,  never}},
  {MPIREQ_KIND_COLLECTIVE,            0,                 {never,    never,  never,    never,  never,  never}},
  {MPIREQ_KIND_RMA,                   0,                 {never,    never,  never,    never,  never,  never}},
  {MPIREQ_KIND_IO,                    trait::collective, {never,    never,  never,    never,  never,  never}},
  {MPIREQ_KIND_IO,                    0,                 {never,    active, always,   never,  never,  never}},
  {MPIREQ_KIND_FLUSH,                 0,                 {never,    active, always,   never,  never,  never}},
  {MPIREQ_KIND_PERSISTENT,            0,                 {inactive, active, always,   never,  never,  never}},
  {MPIREQ_KIND_PERSISTENT_COLLECTIVE, 0,                 {inactive, never,  inactive, never,  never,  never}},
  {MPIREQ_KIND_PARTITIONED,           trait::sends,      {inactive, never,  inactive, active, never,  never}},
  {MPIREQ_KIND_PARTITIONED,           0,                 {inactive, never,  inactive, never,  always, never}},
  {MPIREQ_KIND_GENERALIZED,           0,                 {never,    active, always,   never,  never,  always}},
}};
// clang-format on

Accepted accepted(int kind, std::uint16_t traits, Use use) {
  for (const Rule& rule : rules) {
    if (rule.kind == kind && (traits & rule.only_with) == rule.only_with) {
      return rule.by_use.at(static_cast<std::size_t>(use));
    }
  }
  return always;
}

const char* name_of(const track::SiteStats& by) { return by.where().called->name; }

Diagnostic refusal(const track::SiteStats& by, Use use, std::string_view what) {
  return {use == Use::start ? "bad-start"_check : "wrong-kind"_check, by.site,
          fmt::format("{} does not accept {}", name_of(by), what)};
}

std::string a_request(std::string_view state, const std::string& noun) {
  const std::string words = fmt::format("{}{} request", state, noun);
  return fmt::format("{} {}", words.starts_with('a') || words.starts_with('i') ? "an" : "a", words);
}

void check_freed_receive(const track::SiteStats& by, const track::Request& request) {
  const track::Routine& creator = request.routine();
  if (creator.is(trait::receives) && creator.is(trait::tagged) && request.active() &&
      request.envelope.peer != format::proc_null &&
      !request.has(state::flag::complete | state::flag::cancelled)) {
    record(Diagnostic{"freed-receive"_check, by.site,
                      "a receive was freed while active, so nothing tells when its data has come"}
               .about(request));
  }
}

}  // namespace

void stale_handle(const track::SiteStats& by, std::int64_t position) {
  if (!stale_handles_named_beneath) unknown_handle(by, position);
}

void unknown_handle(const track::SiteStats& by, std::int64_t position) {
  if (track::header->incomplete != 0) return;
  const auto which = position < 0 ? "a handle" : fmt::format("a handle, at index {},", position);
  record({"stale-handle"_check, by.site,
          fmt::format("{} was given {} that is no live request: completed, freed or never set",
                      name_of(by), which)});
}

void never_started(const track::SiteStats& by, const track::Request& request) {
  record(Diagnostic{"never-started"_check, by.site,
                    fmt::format("{} was given {} that was never started", name_of(by),
                                a_request("", noun(request.routine())))}
             .about(request));
}

bool check_use(const track::SiteStats& by, Use use, const track::Request& request) {
  const track::Routine& creator = request.routine();
  const Accepted states = accepted(creator.kind, creator.traits, use);
  const bool doubtful = request.has(state::flag::doubtful);
  if (states & (doubtful ? always : request.active() ? active : inactive)) {
    if (use == Use::free && !doubtful) check_freed_receive(by, request);
    return true;
  }
  const char* state = request.active() ? "active " : "inactive ";
  const bool state_matters = states != never || (use == Use::free || use == Use::cancel);
  Diagnostic diagnostic = refusal(by, use, a_request(state_matters ? state : "", noun(creator)));
  // The standard speaks only of cancelling what is pending. Some libraries refuse this; none harms.
  if (use == Use::cancel && !request.active()) diagnostic.severity = Severity::warning;
  if (use == Use::free && request.has(state::flag::complete) && completion_was_inspected) {
    diagnostic.severity = Severity::warning;
  }
  record(std::move(diagnostic).about(request));
  return false;
}

bool check_use(const track::SiteStats& by, Use use, const track::SharedValue& value) {
  const int kind = value.kind;
  if (accepted(kind, 0, use) & active) return true;
  Diagnostic diagnostic =
      refusal(by, use, a_request("", format::request_noun(mpireq_kind_name(kind), false, false)));
  if (use == Use::free && completion_was_inspected) diagnostic.severity = Severity::warning;
  record(diagnostic);
  return false;
}

void null_request_used(const track::SiteStats& by, Use use) {
  if (use != Use::ask_arrived) record(refusal(by, use, "MPI_REQUEST_NULL"));
}

bool check_partition(const track::SiteStats& by, const track::Request& request, int partition) {
  const int partitions = request.extra[0];
  if (partition >= 0 && partition < partitions) return true;
  record(Diagnostic{"partition"_check, by.site,
                    fmt::format("{} was given partition {}, but the request has only 0 to {}",
                                name_of(by), partition, partitions - 1)}
             .about(request));
  return false;
}

void check_made_ready(const track::SiteStats& by, track::Request& request, int first, int last) {
  if (first > last || !check_partition(by, request, first) || !check_partition(by, request, last)) {
    return;
  }
  for (int partition = first; partition <= last; ++partition) {
    // Any number of threads may make partitions ready at once.
    const std::uint64_t bit = std::uint64_t{1} << partition % 64;
    if (request.ready[partition / 64].fetch_or(bit, std::memory_order_relaxed) & bit) {
      record(Diagnostic{"partition"_check, by.site,
                        fmt::format("partition {} was made ready twice after one start", partition)}
                 .about(request));
    } else {
      request.extra[1].atomic().fetch_add(1, std::memory_order_relaxed);
    }
  }
}

}  // namespace mpireq::checks
