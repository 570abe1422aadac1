#include "interpose/checks/findings.hpp"

#include <fmt/format.h>

#include "interpose/checks/watchdog.hpp"
#include "interpose/runtime/hash.hpp"
#include "interpose/runtime/say.hpp"
#include "interpose/track/arena.hpp"
#include "interpose/track/rank.hpp"
#include "interpose/track/rank_files.hpp"
#include "interpose/track/thread_state.hpp"

namespace mpireq::checks {
namespace {

struct Finding : state::FindingWithError, track::Interned {};

constexpr int most_findings = 2'000;  // of each severity, so that no warning crowds out an error

track::InternTable<Finding, 10> findings;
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

void remember_misuse(Finding& finding) {
  constexpr Check misuses[] = {"stale-handle"_check, "bad-start"_check, "wrong-kind"_check,
                               "partition"_check};
  const track::ThreadState* thread = track::this_thread_state;
  if (!thread || std::ranges::count(misuses, finding.check) == 0) return;
  // The tracker checks a call before it counts it, and --check after.
  const track::Call* call = thread->innermost_call();
  const bool counted = call && call->site_stats().site == finding.site;
  latest_misuse = {&finding, thread->calls + (counted ? 0 : 1)};
}

Finding* make_finding(const Diagnostic& diagnostic) {
  ++count_of(diagnostic.severity);
  auto* finding = track::arena.allocate<Finding>();
  finding->check = diagnostic.check;
  finding->site = diagnostic.site;
  finding->subject = diagnostic.subject;
  finding->envelope = diagnostic.envelope;
  track::assign(finding->message, diagnostic.message);
  track::assign(finding->hint, diagnostic.hint);
  const std::size_t count = std::min(diagnostic.related.size(), finding->related.size());
  for (std::size_t index = 0; index < count; ++index) {
    track::assign(finding->related[index].role, diagnostic.related[index].role);
    finding->related[index].site = diagnostic.related[index].site;
  }
  return finding;
}

}  // namespace

Diagnostic&& Diagnostic::about(const track::Request& request) && {
  subject = request.creator().site;
  envelope = request.envelope;
  related.insert(related.begin(), {"created", subject});
  return std::move(*this);
}

Diagnostic&& Diagnostic::about(const track::SiteStats& stats) && {
  subject = stats.site;
  envelope = stats.last[0];
  return std::move(*this);
}

state::Finding* record(const Diagnostic& diagnostic) {
  if (diagnostic.site->internal) return nullptr;
  std::uint64_t key = runtime::hash(diagnostic.check, diagnostic.site);
  for (const auto& related : diagnostic.related) key = runtime::hash(key, related.site);
  if (count_of(diagnostic.severity) >= most_findings && !findings.find(key)) {
    track::note(fmt::format("the limit of {} different {}s was reached: later ones are dropped",
                            most_findings, format::name(diagnostic.severity)));
    // Those that were kept may all be suppressed, and the run must not pass then.
    if (diagnostic.severity == Severity::error) {
      track::header->incomplete.atomic().fetch_or(state::unseen::other_calls);
    }
    return nullptr;
  }
  Finding& finding = findings.intern(key, [&] { return make_finding(diagnostic); });
  if (diagnostic.severity == Severity::error) finding.severity = Severity::error;
  const bool is_new = finding.count.atomic().fetch_add(1, std::memory_order_relaxed) == 0;
  track::Arena::publish(&finding);
  remember_misuse(finding);
  if (is_new && diagnostic.severity == Severity::error && saved_count++ < most_saved_at_once) {
    save_state_now();
  }
  return &finding;
}

state::FindingWithError* misuse_in(const track::SiteStats& call) {
  const auto [finding, number] = latest_misuse;
  return finding && finding->site == call.site && number == call.thread->calls ? finding : nullptr;
}

std::string noun(const track::Routine& creator) {
  return format::request_noun(mpireq_kind_name(creator.kind), creator.is(state::trait::sends),
                              creator.is(state::trait::receives));
}

void say_now(std::string_view text) {
  runtime::say(
      fmt::format("rank {}: {}; see: {}", track::header->rank, text, track::view_command()));
}

}  // namespace mpireq::checks
