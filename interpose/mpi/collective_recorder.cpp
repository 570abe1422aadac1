#include "interpose/mpi/collective_recorder.hpp"

#include "interpose/mpi/invocation.hpp"
#include "interpose/track/arena.hpp"

namespace mpireq::mpi {
namespace {

struct ExpectedSetting {
  const Routine* routine = nullptr;
  decltype(state::CollectiveArguments::setting) text{};
};
constinit thread_local ExpectedSetting expected_setting;

// A call that is at fault in itself may take no place in the order, or one on some ranks only.
track::CollectiveLog* log_for_call(track::Communicator& communicator) {
  track::CollectiveLog* log = track::CollectiveLog::of(communicator);
  if (!log) return nullptr;
  const state::Finding* misuse = track::current_call.misuse;
  if (unlikely(misuse && misuse->severity == track::Severity::error) ||
      unlikely(log->next_sequence() != communicator.collectives)) {
    communicator.order_unknown = true;
    return nullptr;
  }
  return log;
}

track::CollectiveSite& collective_site(track::SiteStats& stats) {
  if (unlikely(!stats.collective)) stats.collective = new track::CollectiveSite();
  return *stats.collective;
}

void set_arguments(track::SiteStats& by, const state::CollectiveArguments& arguments) {
  track::CollectiveSite& site = collective_site(by);
  site.arguments = arguments;
  site.arguments.site = by.site;
  site.arguments.agreed = runtime::hash(std::string_view(by.routine().base), site.arguments.agreed);
  site.checksum = checksum_of(site.arguments);
}

}  // namespace

void record_collective(track::SiteStats& by, track::Communicator* communicator,
                       const Collective& call) {
  track::CollectiveLog* log = communicator ? log_for_call(*communicator) : nullptr;
  if (!log) {
    if (by.collective) by.collective->key = {};
    return;
  }
  track::CollectiveSite& site = collective_site(by);
  const track::CollectiveSite::Key key = key_of(call);
  if (key != site.key || call.send.counts.width + call.receive.counts.width != 0) {
    set_arguments(by, describe_collective(by.routine(), call, *communicator, *log));
    site.key = key;
  }
  log->add(site);
}

void record_collective(track::SiteStats& by, track::Communicator& communicator) {
  const bool has_setting = std::exchange(expected_setting.routine, nullptr) == &by.routine();
  track::CollectiveLog* log = log_for_call(communicator);
  if (!log) return;
  track::CollectiveSite& site = collective_site(by);
  const auto setting = has_setting ? expected_setting.text : ExpectedSetting().text;
  if (!site.arguments.site || site.arguments.setting != setting) {
    // The viewer lets the routines that read or write a file stand in for each other.
    set_arguments(by, {.agreed = runtime::hash(std::string_view(setting.data())),
                       .root = state::absent,
                       .inexact = by.routine().is(trait::sends | trait::receives),
                       .setting = setting});
  }
  log->add(site);
}

void expect_setting(const Routine& routine, std::string_view text) {
  expected_setting = {&routine};
  track::assign(expected_setting.text, text);
}

}  // namespace mpireq::mpi
