#include "interpose/track/lane.hpp"

#include <pthread.h>
#include <unistd.h>

#include "interpose/runtime/discreet.hpp"
#include "interpose/runtime/options.hpp"
#include "interpose/track/arena.hpp"
#include "interpose/track/python_stack.hpp"

namespace mpireq::track {
namespace {

std::atomic<Lane*> newest_lane;

// Release hands all of the lane's plain fields to the thread that acquires it next.
void detach_lane(void* pointer) {
  auto* lane = static_cast<Lane*>(pointer);
  this_lane = nullptr;
  if (getpid() != header->pid) return;  // a forked child shares the mapping, but not the state
  for (Call* call = lane->first_call; call; call = call->next()) call->busy = 0;
  lane->id.atomic().store(0, std::memory_order_release);
}

Lane& claim_lane() {
  for (Lane* lane = all_lanes(); lane; lane = lane->next) {
    std::int64_t vacant = 0;
    if (lane->id.atomic().compare_exchange_strong(vacant, gettid(), std::memory_order_acquire)) {
      return *lane;
    }
  }
  auto* lane = arena.allocate<Lane>();
  lane->id = gettid();
  lane->outermost = lane->first_call = Arena::publish(arena.allocate<Call>());
  Arena::publish(lane);
  while (!newest_lane.compare_exchange_weak(lane->next, lane, std::memory_order_acq_rel)) {
  }
  return *lane;
}

}  // namespace

Lane& attach_lane() {
  const runtime::Discreet discreet;
  static const pthread_key_t key = [] {
    pthread_key_t made{};
    if (pthread_key_create(&made, detach_lane) != 0) throw std::bad_alloc();
    return made;
  }();
  this_lane = &claim_lane();
  pthread_setspecific(key, this_lane);
  this_lane->stacks.attach();
  return *this_lane;
}

Lane* all_lanes() { return newest_lane.load(std::memory_order_acquire); }

std::uint64_t live_requests() {
  std::int64_t sum = 0;
  for (const Lane* lane = all_lanes(); lane; lane = lane->next) sum += lane->balance;
  return std::max<std::int64_t>(sum, 0);
}

Tally& Lane::find_tally(const Routine& routine, Caller caller) {
  Tally* tally = stacks.search(routine, caller);
  if (tally && !tally->from_python) return *tally;

  const runtime::Discreet discreet;
  const int depth = runtime::options().stack_depth;
  if (!tally) {
    Unwound stack = unwind(routine, caller, depth, stacks.modules);
    tally = &tally_of(intern_site(routine, stack.frames, stack.truncated));
    tally->from_python = !stack.frames.empty() && owner(stack.frames.front()) == Owner::mpi4py;
    stacks.remember(routine, caller, stack.words, *tally);
  }
  if (!tally->from_python) return *tally;
  const PythonStack stack = python_stack(depth);
  return tally_of(intern_site(routine, stack.frames, stack.truncated));
}

Tally& Lane::tally_of(const Site& site) {
  if (const auto known = tallies_.find(&site); known != tallies_.end()) return *known->second;
  const runtime::Discreet discreet;
  auto* tally = arena.allocate<Tally>();
  tally->site = &site;
  tally->lane = this;
  if (site.kind == MPIREQ_KIND_PERSISTENT) tally->restarting_lane = this;
  choose_profile(*tally);
  tally->counted = site.internal ? 0 : 1;
  tally->persistent = site.called->persistent();
  tally->sends = site.called->is(state::trait::sends);
  tally->older = newest_tally.load(std::memory_order_relaxed);
  tallies_.emplace(&site, tally);
  newest_tally.store(Arena::publish(tally), std::memory_order_release);
  return *tally;
}

void Lane::choose_profile(Tally& tally) {
  tally.counting = profile_paused ? &discarded_ : &tally.profile;
}

// A call that was left without a return stays busy until a new one shows that: by the very same
// frame or, after a jump, by one that is no deeper.
Call& Lane::nested_call(Caller caller, Tally& tally) {
  const auto is_over = [&](const Call& call) {
    return call.busy == 0 || call.frame() == caller.frame ||
           (!call.under_way() && call.frame() < caller.frame);
  };
  Call* call = first_call;
  for (; !is_over(*call); call = call->next()) {
    if (call->under_way() && call->site_tally().counted) tally.where().nested = 1;
    if (!call->next()) call->inner = Arena::publish(arena.allocate<Call>());
  }
  for (Call* inner = call->next(); inner && !inner->under_way(); inner = inner->next()) {
    inner->busy = 0;
  }
  return *call;
}

void Lane::notice_jump() const {
  for (Call* call = first_call; call && call->busy != 0; call = call->next()) {
    if (!call->under_way()) continue;
    call->busy = call->busy | state::Call::maybe_left;
    if (!call->site_tally().where().called->is(state::trait::completes)) continue;
    // MPI may have ended any of them, and the wrapper may never learn of it.
    for (std::size_t index = 0; index < call->awaited_count; ++index) {
      if (Request* request = call->awaited_request(index)) request->set(state::flag::doubtful);
    }
  }
}

Call* Lane::innermost_call() const {
  Call* found = nullptr;
  for (Call* call = first_call; call; call = call->next()) {
    if (call->under_way() && call->site_tally().counted) found = call;
  }
  return found;
}

state::Peer& Lane::peer(int world_rank) {
  state::Peer*& recent = recent_peers_[static_cast<unsigned>(world_rank) % recent_peers_.size()];
  if (recent && recent->rank == world_rank) return *recent;
  state::Peer*& known = peers_[world_rank];
  if (!known) {
    auto* made = arena.allocate<Peer>();
    made->rank = world_rank;
    made->older = newest_peer.load(std::memory_order_relaxed);
    newest_peer.store(Arena::publish(made), std::memory_order_release);
    known = made;
  }
  return *(recent = known);
}

void notice_unloading() {
  static std::atomic<std::uint64_t> seen;
  if (const std::uint64_t now = runtime::Image::unloads(); seen.exchange(now) == now) return;
  code_generation.atomic().fetch_add(1);
  for (Lane* lane = all_lanes(); lane; lane = lane->next) lane->stacks.forget_recent();
}

void pause_profile(bool paused) {
  pause_profile_clock(paused);
  for (Lane* lane = all_lanes(); lane; lane = lane->next) {
    for (Tally* tally = lane->newest_tally; tally; tally = tally->older)
      lane->choose_profile(*tally);
  }
}

void reset_profile() {
  for (const Lane* lane = all_lanes(); lane; lane = lane->next) {
    for (Tally* tally = lane->newest_tally; tally; tally = tally->older) tally->profile = {};
    for (Peer* peer = lane->newest_peer; peer; peer = peer->older) {
      peer->messages = 0;
      peer->bytes = 0;
    }
  }
  restart_profile_clock();
}

}  // namespace mpireq::track
