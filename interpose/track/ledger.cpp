#include "interpose/track/ledger.hpp"

namespace mpireq::track {

Request& take_record_slowly(Lane& lane, const Tally& tally) {
  lane.pool.collect();
  if (Request* request = lane.pool.take()) return *request;
  // With one thread, this is the only way to a new peak, but for records that MPI's own once used.
  const std::uint64_t live = live_requests() + tally.counted;
  if (live > header->peak_live) header->peak_live = live;
  if (on_new_peak) on_new_peak(live);
  return lane.pool.take_new();
}

void raise_peak(Lane& lane, Tally& tally) {
  lane.pool.collect();
  tally.peak_live = std::max<std::uint64_t>(tally.peak_live, tally.live);
}

// A thread cannot reach into another's pile. It leaves a debt, which the next thread to create such
// a request pays with its own oldest.
bool borrow(SharedValue& value, Pile& pile) {
  if (!all_lanes()->next) return false;
  pile.borrowed += 1;
  ++value.debts;
  return true;
}

void repay_debts(Lane& lane, SharedValue& value, Pile& pile) {
  for (std::int64_t debts = value.debts; debts > 0 && pile.oldest;) {
    if (!value.debts.compare_exchange_weak(debts, debts - 1)) continue;
    --debts;
    Request& request = *lane.piles.take(pile, nullptr);
    request.creator().completed += 1;
    retire(lane, request);
    pile.repaid += 1;
  }
}

bool has_requests(const SharedValue& value) {
  return !this_lane || all_lanes()->next || this_lane->piles.of(value).oldest;
}

void sample_lifetime(Lane& lane, const Request& request, state::Profile& profile, Completion by) {
  if (by.began == 0) by.began = by.ended = runtime::ticks();
  const std::uint64_t overlap = runtime::span(request.born, by.began);
  profile.samples += 1;
  profile.lifetime_ticks += runtime::span(request.born, by.ended);
  profile.overlap_ticks += overlap;
  if (by.waited && lane.newborn == &request && lane.newborn_call + 1 == lane.calls &&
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
