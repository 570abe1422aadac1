#include "interpose/track/buffers/watchpoints.hpp"

#include <fmt/core.h>
#include <unistd.h>

#include <algorithm>
#include <cstring>

#include "interpose/runtime/errno_and_cancel_guard.hpp"
#include "interpose/runtime/mpi_libraries.hpp"
#include "interpose/runtime/options.hpp"
#include "interpose/track/buffers/accesses.hpp"
#include "interpose/track/events.hpp"

namespace mpireq::track {
namespace {

constinit Relaxed<bool> watchpoints_refused;

void refuse_watchpoints(std::string_view cause) {
  watchpoints_refused = true;
  note(fmt::format(
      "hardware watchpoints are not allowed here ({}): buffer-access needs a build with "
      "mpireq::access, but buffer-modified still finds a changed send buffer",
      cause));
}

// A seccomp filter may answer the system call by ending the process.
bool may_set_watchpoints() {
  static constinit std::atomic_flag has_asked;
  if (!has_asked.test_and_set()) {
    const auto status = thread_status(gettid());
    if (status && status->filtered) refuse_watchpoints("a seccomp filter is in force");
  }
  return !watchpoints_refused;
}

}  // namespace

void Watchpoints::consider(ThreadState& thread, Use& use) {
  const std::uint64_t turn = use.operation->site->watch_turns;
  const bool is_due = turn == 3 || (turn & (turn - 1)) == 0;
  if (is_due && !watchpoints_refused && runtime::options().watchpoints) {
    if (!thread.watchpoints) thread.watchpoints = new Watchpoints;
    Watchpoints& own = *thread.watchpoints;
    Slot* slot = own.free_slot();
    if (!slot) return;  // It keeps its turn.
    for (std::uint64_t word = 0; word < 3 && slot != own.slots_.end(); ++word) {
      slot->use = &use;
      slot->is_new = true;
      choose_word(*slot, use, turn + word);
      slot = std::ranges::find(own.slots_, nullptr, &Slot::use);
      if (use.bytes.high() - use.bytes.low() <= 8) break;
    }
    own.is_idle_ = false;
    use.watchpoints = &own;
  }
  use.operation->site->watch_turns = turn + 1;
}

// Or else one of a use that has several.
Watchpoints::Slot* Watchpoints::free_slot() {
  auto* slot = std::ranges::find(slots_, nullptr, &Slot::use);
  for (std::size_t index = slots_.size(); slot == slots_.end() && index-- > 0;) {
    if (std::ranges::count(slots_, slots_[index].use, &Slot::use) > 1) slot = &slots_[index];
  }
  return slot == slots_.end() ? nullptr : slot;
}

// In turn the middle, the start, the end and any other place.
void Watchpoints::choose_word(Slot& slot, const Use& use, std::uint64_t choice) {
  const auto pick = [&](std::uint64_t count) {
    const std::array<std::uint64_t, 4> places{count / 2, 0, count - 1,
                                              runtime::hash(choice) % count};
    return static_cast<std::int64_t>(places[choice % 3 + (choice > 6 && choice % 3 != 0 ? 1 : 0)]);
  };
  const Run& run = use.bytes.runs()[pick(use.bytes.runs().size())];
  const std::int64_t begin = run.begin + pick(run.count) * run.stride;
  const std::int64_t end = begin + run.length;
  const std::int64_t byte = begin + pick(run.length);
  std::int64_t length = 8;
  while ((byte & -length) < begin || (byte & -length) + length > end) length /= 2;
  const std::int64_t margin = std::min(byte - begin, end - byte);
  const bool has_gaps = run.count > 1 || use.bytes.runs().size() > 1;
  slot.is_near_edge = margin < 256;
  // A vector load may cover the gaps of a pattern along with what the program reads.
  slot.trigger = {.address = static_cast<std::uintptr_t>(byte & -length),
                  .length = static_cast<std::uint64_t>(length),
                  .on_reads = use.access == Access::writes &&
                              (!has_gaps || margin >= 64 || run.stride - run.length >= 128),
                  .most_samples = 7,
                  .stack_bytes = 8192};
}

void Watchpoints::forget(Use& use) {
  for (Slot& slot : std::exchange(use.watchpoints, nullptr)->slots_) {
    if (slot.use == &use) slot.use = nullptr;
  }
}

// Null unless the hit is surely the program's.
const state::Site* Watchpoints::site_of_hit(const Slot& slot, const ThreadSnapshot& hit) {
  ModuleCache modules;
  Unwound stack = unwind_from(hit.registers, {hit.stack_pointer(), hit.stack},
                              runtime::options().stack_depth, modules);
  const auto is_of_libc = [](const state::Frame& frame) {
    return is_in_file(frame, std::array{"libc.", "libc-", "ld-linux"});
  };
  if (is_of_mpi(modules.frame(hit.instruction())) || std::ranges::any_of(stack.frames, is_of_mpi) ||
      std::ranges::all_of(stack.frames, is_of_libc)) {
    return nullptr;
  }
  // strlen and its like read well past the ends of their own data.
  if (slot.trigger.on_reads && slot.is_near_edge && is_of_libc(stack.frames[0])) return nullptr;
#if defined(__x86_64__)
  stack.frames[0].offset -= 1;  // The processor stops after the instruction.
#endif
  const Site& site = intern_site(access_routine, stack.frames, stack.truncated);
  return site.internal ? nullptr : &site;
}

void Watchpoints::report_hits(const Call& call) {
  for (Slot& slot : slots_) {
    if (!slot.sampler || slot.is_new || !slot.sampler->has_next()) continue;
    const runtime::ErrnoAndCancelGuard guard;
    while (const auto hit = slot.sampler->next()) {
      const state::Site* site = site_of_hit(slot, *hit);
      const std::lock_guard lock(buffer_mutex);
      if (!site || !slot.use) continue;
      // Other frames have then used its memory, which is a finding of its own.
      const FrameMark& frame = slot.use->frame;
      if (frame.has_returned() || (frame.is_this_threads() && slot.trigger.address < call.frame()))
        break;
      publish(event::BufferAccessed{*site, *slot.use,
                                    slot.trigger.on_reads ? "read or written" : "written"});
      forget(*slot.use);
    }
  }
}

void Watchpoints::stop_watching_reads(const Call& call) {
  const std::lock_guard lock(buffer_mutex);
  for (std::size_t index = 0; index < call.awaited_count; ++index) {
    for (Slot& slot : slots_) {
      if (!slot.use || !slot.trigger.on_reads || slot.is_new) continue;
      if (slot.use->operation != call.awaited_details(index)) continue;
      slot.trigger.on_reads = false;
      slot.is_new = true;
    }
  }
}

void Watchpoints::resume() {
  is_idle_ = true;
  for (Slot& slot : slots_) {
    std::unique_lock lock(buffer_mutex);
    const bool is_wanted = slot.use != nullptr;
    lock.unlock();
    is_idle_ &= !is_wanted;
    if (is_wanted == slot.sampler.has_value() && !slot.is_new) {
      if (is_wanted) slot.sampler->discard();
      continue;
    }
    const runtime::ErrnoAndCancelGuard guard;
    slot.sampler.reset();
    if (!std::exchange(slot.is_new, false) || !is_wanted) continue;
    const int error =
        may_set_watchpoints() ? slot.sampler.emplace(gettid(), slot.trigger).error() : EPERM;
    if (error == 0) continue;
    slot.sampler.reset();
    // A debugger may hold some of the registers, and the program all descriptors.
    if (error != ENOSPC && error != EMFILE && !watchpoints_refused) {
      refuse_watchpoints(std::strerror(error));
    }
    lock.lock();
    if (slot.use) forget(*slot.use);
  }
}

}  // namespace mpireq::track
