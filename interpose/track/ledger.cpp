#include "interpose/track/ledger.hpp"

namespace mpireq::track {

void make_room(Lane& lane, Tally& tally) {
  if (has_room(lane, tally)) return;
  lane.pool.collect();
  if (tally.room == 0) {
    tally.peak_live += 1;
    tally.room = 1;
  }
  if (lane.pool.has_free()) return;
  // With one thread, this is the only way to a new peak, but for records that MPI's own once used.
  const std::uint64_t live = live_requests() + tally.counted;
  if (live > header->peak_live) header->peak_live = live;
  if (on_new_peak) on_new_peak(live);
  lane.pool.add_free();
}

void retire(Lane& lane, Request& request) {
  const Tally& creator = request.creator();
  request.born = 0;
  if (creator.lane == &lane) return retire_from_own_pool(lane, request, creator.counted);
  lane.balance += -creator.counted;
  request.status = state::Status::vacant;
  creator.lane->pool.hand_back(request);
}

bool borrow(Pile& pile) {
  if (!all_lanes()->next) return false;
  pile.borrowed += 1;
  ++pile.value->debts;
  return true;
}

void repay_debts(Lane& lane, Pile& pile) {
  SharedValue& value = *pile.value;
  for (std::int64_t debts = value.debts; debts > 0 && pile.oldest();) {
    if (!value.debts.compare_exchange_weak(debts, debts - 1)) continue;
    --debts;
    Request& request = *lane.piles.take(pile, nullptr);
    request.creator().completed += 1;
    retire(lane, request);
    pile.repaid += 1;
  }
}

bool has_requests(SharedValue& value) {
  return !this_lane || all_lanes()->next || this_lane->piles.of(value).oldest();
}

void sample_lifetime(Lane& lane, Request& request, const Call& call) {
  const std::uint64_t born = std::exchange(request.born, 0);
  auto [began, ended] = call.timing;
  if (began == 0) began = ended = runtime::ticks();
  const bool waited = call.site_tally().where().called->is(state::trait::blocks);
  state::Profile& profile = *lane.tally_of(request).counting;
  const std::uint64_t overlap = runtime::span(born, began);
  profile.samples += 1;
  profile.lifetime_ticks += runtime::span(born, ended);
  profile.overlap_ticks += overlap;
  if (waited && lane.newborn == &request && lane.newborn_call + 1 == lane.calls &&
      overlap < 10 * runtime::ticks_per_microsecond) {
    profile.waited_at_once += 1;
  }
}

void drop_displaced_requests() {
  if (live_requests() == 0) return;
  for (Lane* lane = all_lanes(); lane; lane = lane->next) {
    lane->pool.each_live([](Request& request) {
      if (request.has(state::flag::shared)) return;
      if (handle_table.find(request.handle).request() == &request) return;
      request.status = state::Status::vacant;
      if (request.creator().counted) {
        admit_blindness("MPI reused the handle of a request that was not seen to complete");
      }
    });
  }
}

}  // namespace mpireq::track
