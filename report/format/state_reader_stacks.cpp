// The stacks that the watchdog took.
#include "report/format/state_reader.hpp"

namespace mpireq::format {

bool StateReader::is_current(const state::ThreadStack& stack, const state::Thread* thread) const {
  if (stack.motion == state::Motion::ended) return false;
  if (!thread) return stack.has_called_mpi == 0;
  const auto call = view_.at(thread->outermost);
  if (stack.has_called_mpi == 0 || !call || thread->progress != stack.progress) return false;
  if (thread->calls == stack.calls && call->busy == stack.busy) return true;
  // Any other call that has returned since would have counted as progress.
  const KnownSite* last = site(call->stats);
  return last && (last->record.traits & state::trait::polls);
}

void StateReader::read_stacks() {
  if (header_.end == state::End::finalized) return;
  std::map<std::int64_t, state::ThreadStack> stacks;
  view_.each<state::ThreadStack>([&](const auto*, const state::ThreadStack& record) {
    if (record.id == 0 || record.checksum != record.content_hash()) return;
    if (auto& known = stacks[record.id]; known.sampling < record.sampling) known = record;
  });
  std::map<std::int64_t, state::Thread> threads;
  view_.each<state::Thread>([&](const auto*, const state::Thread& record) {
    if (record.id != 0) threads[record.id] = record;
  });
  const auto stands_still = [&](const state::ThreadStack& stack) {
    const auto thread = threads.find(stack.id);
    return is_current(stack, thread == threads.end() ? nullptr : &thread->second);
  };
  // Any thread that has gone on or ended since may have given a parked one work.
  const bool all_stand_still =
      std::ranges::all_of(threads, [&](const auto& each) { return stacks.contains(each.first); }) &&
      std::ranges::all_of(stacks, [&](const auto& each) {
        return each.second.sampling == stacks.begin()->second.sampling && stands_still(each.second);
      });

  for (const auto& [id, record] : stacks) {
    if (record.motion == state::Motion::ended) continue;
    if (record.depth == 0 || record.depth > record.frames.size()) continue;
    const bool parked = record.motion == state::Motion::parked;
    const char* motion = record.motion == state::Motion::blocked ? "blocked" : "moving";
    ThreadStack stack{.id = id,
                      .motion = parked ? "parked" : motion,
                      .truncated = record.truncated != 0,
                      .current = parked ? all_stand_still : stands_still(record)};
    for (const auto& entry : std::span(record.frames).first(record.depth)) {
      stack.stack.push_back(frame(entry));
    }
    report_.stacks.insert(id == header_.pid ? report_.stacks.begin() : report_.stacks.end(), stack);
  }
}

}  // namespace mpireq::format
