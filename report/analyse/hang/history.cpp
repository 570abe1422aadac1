#include "report/analyse/hang/history.hpp"

namespace mpireq::analyse {
namespace {

bool leaves_transfers(const format::Site& site) {
  if (site.routine.starts_with("MPI_Bsend") || site.routine.starts_with("MPI_Ibsend")) return true;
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
    if (leaves_transfers(site)) {
      unseen_sends |= site.routine.find("end") != std::string::npos;
      unseen_receives |= site.routine.find("ecv") != std::string::npos;
    }
    forgotten_sends |= forgets_sends(site);
    if (!site.last || !site.last->communicator) continue;
    const format::Envelope& last = *site.last;
    const Call call{index, static_cast<std::uint32_t>(*last.communicator),
                    static_cast<std::int32_t>(last.world_peer.value_or(format::any)),
                    static_cast<std::uint32_t>(last.sequence.value_or(last.tag.value_or(0)))};
    const bool never_started = site.requests && site.routine.find("_init") != std::string::npos &&
                               site.requests->started == 0;
    if (last.sequence) collectives.push_back(call);
    if (last.direction == "send" && last.tag && call.peer >= 0 && !never_started) {
      sends.push_back(call);
    }
  }
}

}  // namespace mpireq::analyse
