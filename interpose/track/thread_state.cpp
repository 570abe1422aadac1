#include "interpose/track/thread_state.hpp"

#include <pthread.h>
#include <unistd.h>

#include "interpose/runtime/errno_and_cancel_guard.hpp"
#include "interpose/runtime/options.hpp"
#include "interpose/track/arena.hpp"
#include "interpose/track/event_log.hpp"
#include "interpose/track/python_memory.hpp"

namespace mpireq::track {
namespace {

std::atomic<ThreadState*> newest_thread;

// Release hands all of the thread state's plain fields to the thread that acquires it next.
void detach_thread(void* pointer) {
  auto* thread = static_cast<ThreadState*>(pointer);
  this_thread_state = nullptr;
  if (getpid() != header->pid) return;  // a forked child shares the mapping, but not the state
  for (Call* call = thread->first_call; call; call = call->next()) call->busy = 0;
  thread->id.atomic().store(0, std::memory_order_release);
}

Call* new_call(ThreadState& thread) {
  auto* call = arena.allocate<Call>();
  call->thread = &thread;
  return Arena::publish(call);
}

ThreadState& claim_thread_state() {
  for (ThreadState* thread = all_threads(); thread; thread = thread->next) {
    std::int64_t vacant = 0;
    if (thread->id.atomic().compare_exchange_strong(vacant, gettid(), std::memory_order_acquire)) {
      return *thread;
    }
  }
  auto* thread = arena.allocate<ThreadState>();
  thread->id = gettid();
  thread->polls.last = log_start_tick;
  thread->outermost = thread->first_call = new_call(*thread);
  Arena::publish(thread);
  while (!newest_thread.compare_exchange_weak(thread->next, thread, std::memory_order_acq_rel)) {
  }
  return *thread;
}

// A library's frames may be so many that the walk ends before the interpreter's.
bool is_called_from_python(const Unwound& stack) {
  if (stack.frames.empty() || owner(stack.frames.front()) == Owner::mpi) return false;
  if (owner(stack.frames.front()) == Owner::mpi4py) return true;
  const bool has_interpreter = std::ranges::count(stack.frames, Owner::mpi4py, owner) != 0;
  return (has_interpreter ? find_python_layout() : stack.truncated) &&
         !own_python_frames(1).frames.empty();
}

const Site& python_site(const Routine& routine, const state::Site& native, int depth) {
  if (owner(native.frames[0]) == Owner::mpi4py) {
    const PythonStack stack = python_stack(depth);
    return intern_site(routine, stack.frames, stack.truncated);
  }
  // A library may hold a lock for which the holder of the interpreter lock waits.
  const PythonStack stack = own_python_frames(depth);
  return intern_site(routine, with_python_frames({native.frames, native.depth}, stack.frames),
                     stack.frames.empty() ? native.truncated != 0 : stack.truncated);
}

}  // namespace

ThreadState& attach_thread() {
  const runtime::ErrnoAndCancelGuard guard;
  static const pthread_key_t key = [] {
    pthread_key_t made{};
    if (pthread_key_create(&made, detach_thread) != 0) throw std::bad_alloc();
    return made;
  }();
  this_thread_state = &claim_thread_state();
  pthread_setspecific(key, this_thread_state);
  this_thread_state->stacks.attach();
  this_thread_state->inherited_mpi_ticks = this_thread_state->mpi_ticks;
  this_thread_state->last_blocking = nullptr;
  this_thread_state->work_began =
      (gettid() == header->pid ? run_start_tick : runtime::ticks()) - this_thread_state->mpi_ticks;
  return *this_thread_state;
}

ThreadState* all_threads() { return newest_thread.load(std::memory_order_acquire); }

const ThreadState* find_thread(pid_t id) {
  const ThreadState* thread = all_threads();
  while (thread && thread->id != id) thread = thread->next;
  return thread;
}

std::uint64_t live_requests() {
  std::int64_t sum = 0;
  for (const ThreadState* thread = all_threads(); thread; thread = thread->next)
    sum += thread->balance;
  return std::max<std::int64_t>(sum, 0);
}

SiteStats& ThreadState::find_stats(const Routine& routine, Caller caller) {
  SiteStats* stats = stacks.search(routine, caller);
  if (stats && !stats->from_python) return *stats;

  const runtime::ErrnoAndCancelGuard guard;
  const int depth = runtime::options().stack_depth;
  if (!stats) {
    Unwound stack = unwind(routine, caller, depth, stacks.modules);
    const bool from_python = is_called_from_python(stack);
    stats = &stats_of(intern_site(routine, stack.frames, stack.truncated, from_python));
    stats->from_python = from_python;
    stacks.remember(routine, caller, stack.words, *stats);
  }
  return stats->from_python ? stats_of(python_site(routine, *stats->site, depth)) : *stats;
}

SiteStats& ThreadState::stats_of(const Site& site) {
  if (const auto known = stats_by_site_.find(&site); known != stats_by_site_.end())
    return *known->second;
  const runtime::ErrnoAndCancelGuard guard;
  auto* stats = arena.allocate<SiteStats>();
  stats->site = &site;
  stats->thread = this;
  stats->called = site.called;
  if (site.kind == MPIREQ_KIND_PERSISTENT) stats->restarting_thread = this;
  choose_profile(*stats);
  stats->counted = site.internal ? 0 : 1;
  stats->persistent = site.called->persistent();
  stats->sends = site.called->is(trait::sends);
  // MPI_Abort may come from a signal handler, and must take no lock.
  const bool posts = stats->counted && !site.called->is(trait::aborts);
  stats->detailed = site.called->is(trait::takes_requests)
                        ? checking
                        : posts && (checking || site.kind == MPIREQ_KIND_PARTITIONED);
  if (stats->counted && !stats->detailed) stats->retiring_thread = this;
  stats->logged = posts && logging;
  stats->older = newest_stats.load(std::memory_order_relaxed);
  stats_by_site_.emplace(&site, stats);
  newest_stats.store(Arena::publish(stats), std::memory_order_release);
  return *stats;
}

void ThreadState::choose_profile(SiteStats& stats) {
  stats.counting = profile_paused ? &discarded_ : &stats.profile;
}

// A call that was left without a return stays busy until a new one shows that: by the very same
// frame or, after a jump, by one that is no deeper.
Call& ThreadState::nested_call(Caller caller, SiteStats& stats) {
  const auto is_over = [&](const Call& call) {
    return call.busy == 0 || call.frame() == caller.frame ||
           (!call.under_way() && call.frame() < caller.frame);
  };
  Call* call = first_call;
  for (; !is_over(*call); call = call->next()) {
    if (call->under_way() && call->site_stats().counted) stats.where().nested = 1;
    if (!call->next()) call->inner = new_call(*this);
  }
  for (Call* inner = call->next(); inner && !inner->under_way(); inner = inner->next()) {
    inner->busy = 0;
  }
  return *call;
}

Call* ThreadState::innermost_call() const {
  Call* found = nullptr;
  for (Call* call = first_call; call; call = call->next()) {
    if (call->under_way() && call->site_stats().counted) found = call;
  }
  return found;
}

state::Peer& ThreadState::peer(int world_rank) {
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
  for (ThreadState* thread = all_threads(); thread; thread = thread->next)
    thread->stacks.forget_recent();
}

void pause_profile(bool paused) {
  const bool resumes = profile_paused && !paused;
  pause_profile_clock(paused);
  for (ThreadState* thread = all_threads(); thread; thread = thread->next) {
    if (resumes) thread->work_began = runtime::ticks() - thread->mpi_ticks;
    for (SiteStats* stats = thread->newest_stats; stats; stats = stats->older)
      thread->choose_profile(*stats);
  }
}

void reset_profile() {
  for (ThreadState* thread = all_threads(); thread; thread = thread->next) {
    thread->work_began = runtime::ticks() - thread->mpi_ticks;
    for (SiteStats* stats = thread->newest_stats; stats; stats = stats->older) stats->profile = {};
    for (Peer* peer = thread->newest_peer; peer; peer = peer->older) {
      peer->messages = 0;
      peer->bytes = 0;
    }
  }
  restart_profile_clock();
}

}  // namespace mpireq::track
