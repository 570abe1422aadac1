// When a rank must wait, and what is done when all of them do.
//
// A standard send waits for its receive, and a collective for all members. The job did run, so a
// cycle of waits has one that MPI did not make. That one is released, as MPI is free to do: the
// replay stays an execution that the standard allows.
#include "report/analyse/replay/engine.hpp"

namespace mpireq::analyse::replay {
namespace {

// After that many, a site's optional waits are left out: each cycle costs a look at all ranks.
constexpr int most_releases = 16;

}  // namespace

bool Engine::must_wait(Process& process, const Call& call, Operation& operation) {
  using Role = Operation::Role;
  if (operation.role == Role::none || operation.is_released) return false;
  Wait wait{&call, &operation};
  if (operation.role == Role::collective) {
    const Collective& collective = *operation.collective;
    if (collective.is_complete()) return false;
    wait.is_optional = operation.needs == Operation::Needs::nobody ||
                       (operation.needs == Operation::Needs::root && collective.root.rank >= 0);
  } else {
    const Message& message = *operation.message;
    const bool is_send = operation.role == Role::send;
    if (message.is_paired() || (is_send && message.mode == SendMode::buffered)) return false;
    wait.peer = is_send ? message.destination : message.source;
    wait.is_optional = is_send && message.mode == SendMode::standard;
    operation.is_released = processes_[wait.peer].state == Process::State::ended;
  }
  if (wait.is_optional && !process.releases.empty()) {
    const auto count = process.releases.find(operation.site.id);
    operation.is_released |= count != process.releases.end() && count->second >= most_releases;
  }
  process.ahead += operation.is_released ? 1 : 0;
  if (operation.is_released) return false;
  if (operation.collective) operation.collective->waiting.push_back(process.rank);
  process.wait = wait;
  process.state = Process::State::blocked;
  return true;
}

void Engine::learn_from(Process& process, const Operation& operation) {
  const VectorClock* known = nullptr;
  if (const Message* message = operation.message.get()) {
    const bool is_send = operation.role == Operation::Role::send;
    if (is_send && message->mode != SendMode::synchronous) return;
    // The partitions were made ready at moments that the log does not have.
    if (message->is_paired() && message->is_certain && !message->is_partitioned) {
      known = is_send ? &message->receive.clock : &message->send.clock;
    }
  } else if (const Collective* collective = operation.collective.get()) {
    if (operation.needs == Operation::Needs::nobody) return;
    if (operation.needs == Operation::Needs::root) {
      if (collective->root.rank >= 0) known = &collective->root_clock;
    } else if (collective->is_complete()) {
      known = &collective->clock;
      // It has all that this rank knows, so the members can share its counts.
      if (operation.merges_at_entry == process.merges) process.clock.counts = known->counts;
    }
  } else {
    return;
  }
  if (known) process.clock.merge(*known);
  ++process.merges;
  if (!known || known->is_partial) process.lose_order();
}

void Engine::wake(int rank) {
  Process& process = processes_[rank];
  if (process.state != Process::State::blocked) return;
  process.state = Process::State::ready;
  ready_.push_back(&process);
}

// It has run far ahead of the ranks that take its messages.
void Engine::pause(Process& process) {
  process.state = Process::State::paused;
  process.ahead = 0;
  paused_.emplace(process.now_ns, process.rank);
}

void Engine::release(Process& process) {
  process.wait.operation->is_released = true;
  wake(process.rank);
}

int Engine::peer_of(const Wait& wait) {
  Collective* collective = wait.operation->collective.get();
  if (!collective) return wait.peer;
  if (!wait.is_optional && wait.operation->needs == Operation::Needs::root) {
    return wait.operation->root;
  }
  if (collective->missing >= 0) return collective->missing;
  std::ranges::sort(collective->entered, {}, &Entrant::rank);
  for (const auto& [first, stride, count] : collective->communicator->ranks) {
    for (std::int64_t index = 0; index < count; ++index) {
      const auto member = static_cast<int>(first + stride * index);
      if (!std::ranges::binary_search(collective->entered, member, {}, &Entrant::rank))
        return collective->missing = member;
    }
  }
  return -1;
}

bool Engine::is_forced(const Process& process) const {
  const auto& [call, operation, peer, is_optional, was_forced] = process.wait;
  const format::Routine& routine = *call->site.routine;
  if (!routine.is(state::trait::blocks) || routine.is(state::trait::any_of) ||
      process.survey->threads > 1 || process.clock.is_partial) {
    return false;
  }
  const Message* message = operation->message.get();
  if (!message) {
    const format::Action action = operation->site.routine->action;
    return action != format::Action::neighbor_allgather &&
           action != format::Action::neighbor_alltoall;
  }
  if (operation->role == Operation::Role::receive) return !message->any_source && !message->any_tag;
  // A wildcard, or a receive that is going to be cancelled, may take this message instead.
  const Process& destination = processes_[message->destination];
  return !destination.open_wildcards.contains(message->communicator) &&
         !destination.survey->has_withdrawals;
}

// With no optional wait, the one that ended first cannot have needed the next.
void Engine::break_cycle(Process& member) {
  std::vector<Wait> cycle;
  Process* next = &member;
  do {
    next->wait.is_forced = is_forced(*next);
    cycle.push_back(next->wait);
    next = &processes_[next->wait.peer];
  } while (next != &member);
  for (Consumer* consumer : consumers_) consumer->found_cycle(cycle);
  const Wait& first = *std::ranges::min_element(cycle, {}, [](const Wait& wait) {
    return std::pair(!wait.is_optional, wait.call->ended_ns);
  });
  Process& chosen = processes_[first.call->rank];
  ++chosen.releases[first.operation->site.id];
  release(chosen);
}

// Each blocked rank waits for one other, so following those leads to a cycle or to an end.
void Engine::release_stuck() {
  const std::uint64_t earlier_visits = visits_;
  for (Process& start : processes_) {
    Process* next = &start;
    for (++visits_; next->state == Process::State::blocked && next->visit <= earlier_visits;) {
      next->visit = visits_;
      const int peer = next->wait.peer = peer_of(next->wait);
      if (peer < 0 || processes_[peer].state == Process::State::ended) {
        release(*next);
      } else {
        next = &processes_[peer];
      }
    }
    if (next->state == Process::State::blocked && next->visit == visits_) break_cycle(*next);
  }
  // A member whose log has ended will never enter.
  std::erase_if(collectives_, [&](const auto& each) {
    const int missing = each.second->missing;
    return missing >= 0 && processes_[missing].state == Process::State::ended &&
           each.second.use_count() == 1;
  });
}

void Engine::run() {
  for (std::size_t turn = 0; !ready_.empty(); ++turn) {
    // The latest first: what it needs is still in the cache.
    while (!ready_.empty()) {
      Process& latest = *ready_.back();
      ready_.pop_back();
      advance(latest);
    }
    if (paused_.empty() || turn % (processes_.size() / 4 + 1) == 0) release_stuck();
    if (paused_.empty() || !ready_.empty()) continue;
    Process& earliest = processes_[paused_.top().second];
    paused_.pop();
    earliest.state = Process::State::ready;
    ready_.push_back(&earliest);
  }
  for (Consumer* consumer : consumers_) consumer->finish();
}

}  // namespace mpireq::analyse::replay
