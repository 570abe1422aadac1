#include "report/analyse/hang/history.hpp"

#include "report/format/routines.hpp"

namespace mpireq::analyse {
namespace {

namespace trait = state::trait;

bool leaves_transfers(const format::Site& site, const format::Routine& routine) {
  if (routine.is(trait::buffered)) return true;
  if (!site.requests || site.requests->freed == 0) return false;
  return site.kind != "persistent" ||
         site.requests->started > site.requests->completed + site.requests->live;
}

// Of a site's finished calls, only the latest is on record.
bool forgets_sends(const format::Site& site) {
  if (!site.last || site.last->direction != "send" || !site.last->tag) return false;
  if (site.kind == "isend" && site.requests && site.requests->live == site.requests->created) {
    return false;
  }
  return !site.last->communicator || site.calls != site.repeats + 1;
}

}  // namespace

History::History(const std::vector<format::Site>& sites) {
  for (std::uint32_t index = 0; index < sites.size(); ++index) {
    const format::Site& site = sites[index];
    const format::Routine& routine = format::routine_named(site.routine);
    if (routine.is(trait::tagged) && leaves_transfers(site, routine)) {
      unseen_sends |= routine.is(trait::sends);
      unseen_receives |= routine.is(trait::receives);
    }
    forgotten_sends |= forgets_sends(site);
    if (!site.last || !site.last->communicator) continue;
    const format::Envelope& last = *site.last;
    const Call call{index, static_cast<std::uint32_t>(*last.communicator),
                    static_cast<std::int32_t>(last.world_peer.value_or(format::any)),
                    static_cast<std::uint32_t>(last.sequence.value_or(last.tag.value_or(0)))};
    const bool never_started = site.requests && routine.persistent() && site.requests->started == 0;
    if (last.sequence) collectives.push_back(call);
    if (last.direction == "send" && last.tag && call.peer >= 0 && !never_started) {
      sends.push_back(call);
    }
  }
}

}  // namespace mpireq::analyse
