#include "interpose/track/findings.hpp"

#include <fmt/format.h>

#include "interpose/runtime/hash.hpp"
#include "interpose/runtime/say.hpp"
#include "interpose/track/arena.hpp"
#include "interpose/track/rank.hpp"
#include "interpose/track/rank_files.hpp"
#include "interpose/track/thread_state.hpp"
#include "interpose/track/watchdog.hpp"

namespace mpireq::track {
namespace {

struct Finding : state::Finding, Interned {};

constexpr int most_findings = 2'000;  // of each severity, so that no warning crowds out an error

InternTable<Finding, 10> findings;
std::atomic<int>& count_of(Severity severity) {
  static std::atomic<int> errors;
  static std::atomic<int> warnings;
  return severity == Severity::error ? errors : warnings;
}

// MPI may well crash on what was found, so the first few errors are saved before it gets the call.
constexpr int most_saved_at_once = 16;
std::atomic<int> saved_count;

struct LatestMisuse {
  Finding* finding;
  std::uint64_t call;  // its number among the thread's
};
constinit thread_local LatestMisuse latest_misuse{};

Finding* make_finding(const Diagnostic& diagnostic) {
  ++count_of(diagnostic.severity);
  auto* finding = arena.allocate<Finding>();
  finding->check = diagnostic.check;
  finding->site = diagnostic.site;
  finding->subject = diagnostic.subject;
  finding->envelope = diagnostic.envelope;
  assign(finding->message, diagnostic.message);
  assign(finding->hint, diagnostic.hint);
  const std::size_t count = std::min(diagnostic.related.size(), finding->related.size());
  for (std::size_t index = 0; index < count; ++index) {
    assign(finding->related[index].role, diagnostic.related[index].role);
    finding->related[index].site = diagnostic.related[index].site;
  }
  return finding;
}

}  // namespace

Diagnostic&& Diagnostic::about(const state::Site& creator, const state::Envelope& arguments) && {
  subject = &creator;
  envelope = arguments;
  related.insert(related.begin(), {"created", subject});
  return std::move(*this);
}

Diagnostic&& Diagnostic::about(const SiteStats& stats) && {
  subject = stats.site;
  envelope = stats.last[0];
  return std::move(*this);
}

state::Finding* record(const Diagnostic& diagnostic) {
  if (diagnostic.site->internal) return nullptr;
  std::uint64_t key = runtime::hash(diagnostic.check, diagnostic.site);
  for (const auto& related : diagnostic.related) key = runtime::hash(key, related.site);
  if (count_of(diagnostic.severity) >= most_findings && !findings.find(key)) {
    note(fmt::format("the limit of {} different {}s was reached: later ones are dropped",
                     most_findings, format::name(diagnostic.severity)));
    // Those that were kept may all be suppressed, and the run must not pass then.
    if (diagnostic.severity == Severity::error) {
      header->incomplete.atomic().fetch_or(state::unseen::other_calls);
    }
    return nullptr;
  }
  Finding& finding = findings.intern(key, [&] { return make_finding(diagnostic); });
  if (diagnostic.severity == Severity::error) finding.severity = Severity::error;
  const bool is_new = finding.count.atomic().fetch_add(1, std::memory_order_relaxed) == 0;
  Arena::publish(&finding);
  if (is_new && diagnostic.severity == Severity::error && saved_count++ < most_saved_at_once) {
    save_state_now();
  }
  return &finding;
}

const Site& current_site() {
  ThreadState& thread = current_thread_state();
  const auto [routine, caller, misuse] = current_call;
  const SiteStats* stats = thread.stacks.recent(*routine, caller);
  return (stats ? *stats : thread.find_stats(*routine, caller)).where();
}

void record_misuse(const Diagnostic& diagnostic) {
  auto* finding = static_cast<Finding*>(record(diagnostic));
  if (finding && current_call.routine == static_cast<const Site*>(finding->site)->called) {
    current_call.misuse = finding;
  }
  if (!finding || !this_thread_state) return;
  // Most events come before the call is counted.
  const Call* call = this_thread_state->innermost_call();
  const bool counted = call && call->site_stats().site == finding->site;
  latest_misuse = {finding, this_thread_state->calls + (counted ? 0 : 1)};
}

state::Finding* misuse_in(const SiteStats& call) {
  const auto [finding, number] = latest_misuse;
  return finding && finding->site == call.site && number == call.thread->calls ? finding : nullptr;
}

std::string noun(const Routine& creator) {
  return format::request_noun(mpireq_kind_name(creator.kind), creator.is(state::trait::sends),
                              creator.is(state::trait::receives));
}

void say_now(std::string_view text) {
  runtime::say(fmt::format("rank {}: {}; see: {}", header->rank, text, view_command()));
}

}  // namespace mpireq::track
