#include "interpose/track/unwind.hpp"

#define UNW_LOCAL_ONLY
#include <gnu/libc-version.h>
#include <libunwind.h>
#include <sys/auxv.h>
#include <sys/uio.h>
#include <unistd.h>

#include <algorithm>
#include <cstring>
#include <utility>

#include "interpose/runtime/errno_and_cancel_guard.hpp"

#include "interpose/track/callers.hpp"
#include "interpose/track/thread_state.hpp"

namespace mpireq::track {
namespace {

#if defined(__x86_64__)
constexpr unw_regnum_t return_register = UNW_X86_64_RIP;
constexpr unw_regnum_t frame_register = UNW_X86_64_RBP;
#elif defined(__aarch64__)
constexpr unw_regnum_t return_register = UNW_AARCH64_X30;
constexpr unw_regnum_t frame_register = UNW_AARCH64_X29;
#endif

constexpr int most_frames_skipped = 32;
constexpr std::uintptr_t farthest_word = std::uintptr_t{8} << 32;  // that a KnownStack can hold

// `address` may be any number, such as the -16 that a program keeps in the frame pointer's
// register.
bool is_within(std::uintptr_t address, std::size_t size, std::uintptr_t begin, std::uintptr_t end) {
  return address >= begin && address < end && end - address >= size;
}

// libunwind tests an address by writing from it to a pipe. Once a program has closed all its
// descriptors, that would read, write and close the program's own files. So while this lives, the
// thread's words are read here: those of its own stack directly, and others through the kernel.
class WordReader {
 public:
  explicit WordReader(StackCopy copy = {}) : copy_(copy) {
    [[maybe_unused]] static const bool installed = [] {
      unw_accessors_t* accessors = unw_get_accessors(unw_local_addr_space);
      library_access = accessors->access_mem;
      accessors->access_mem = access;
      return true;
    }();
    outer_ = std::exchange(current, this);
  }
  ~WordReader() { current = outer_; }
  WordReader(const WordReader&) = delete;
  WordReader& operator=(const WordReader&) = delete;

 private:
  [[gnu::no_sanitize_address]] static int access(unw_addr_space_t space, unw_word_t address,
                                                 unw_word_t* value, int write, void* cursor) {
    if (!current || write) return library_access(space, address, value, write, cursor);
    const auto& [copied_from, bytes] = current->copy_;
    if (is_within(address, sizeof *value, copied_from, copied_from + bytes.size())) {
      std::memcpy(value, &bytes[address - copied_from], sizeof *value);
      return 0;
    }
    const auto frame = reinterpret_cast<std::uintptr_t>(__builtin_frame_address(0));
    const std::uintptr_t top = this_thread_state ? this_thread_state->stacks.top_above(frame) : 0;
    if (is_within(address, sizeof *value, frame, top)) {
      *value = runtime::read_unchecked(reinterpret_cast<const unw_word_t*>(address));
      return 0;
    }
    const iovec into{value, sizeof *value};
    const iovec from{reinterpret_cast<void*>(address), sizeof *value};
    return process_vm_readv(getpid(), &into, 1, &from, 1, 0) == sizeof *value ? 0 : -UNW_EINVAL;
  }

  StackCopy copy_;
  const WordReader* outer_ = nullptr;
  static inline decltype(&access) library_access = nullptr;
  static inline constinit thread_local const WordReader* current = nullptr;
};

// One frame, with the places where its callees left its return address and frame pointer.
struct Position {
  unw_word_t address = 0;
  unw_word_t stack_pointer = 0;
  unw_word_t frame_pointer = 0;
  std::uintptr_t address_place = 0;
  std::uintptr_t frame_pointer_place = 0;
  bool interrupted = false;  // by a signal
};

std::uintptr_t place_of(unw_cursor_t& cursor, unw_regnum_t which) {
  unw_save_loc_t location{};
  const bool known = unw_get_save_loc(&cursor, which, &location) == 0;
  return known && location.type == UNW_SLT_MEMORY ? location.u.addr : 0;
}

bool step(unw_cursor_t& cursor, Position& position) {
  // A signal frame may lead to another stack, whose places say nothing about this one.
  if (unw_step(&cursor) <= 0) return false;
  position.interrupted = unw_is_signal_frame(&cursor) > 0;
  if (position.interrupted) return false;
  const unw_word_t below = position.stack_pointer;
  unw_get_reg(&cursor, UNW_REG_IP, &position.address);
  unw_get_reg(&cursor, UNW_REG_SP, &position.stack_pointer);
  unw_get_reg(&cursor, frame_register, &position.frame_pointer);
  position.address_place = place_of(cursor, return_register);
  position.frame_pointer_place = place_of(cursor, frame_register);
  return position.address != 0 && position.address_place >= below &&
         position.address_place < position.stack_pointer;
}

// Without unwind tables libunwind guesses from the frame pointer, which may skip or invent a
// caller.
bool has_unwind_table(unw_cursor_t& cursor) {
  unw_proc_info_t procedure{};
  return unw_get_proc_info(&cursor, &procedure) == 0 && procedure.end_ip > procedure.start_ip + 1;
}

StackWord word_at(std::uintptr_t place) {
  const auto* word = reinterpret_cast<const std::uintptr_t*>(place);
  return {word, runtime::read_unchecked(word)};
}

// A frame with a frame pointer may vary in size (alloca), and then an old return address can lie
// untouched where the current one used to be. Its frame pointer tells the two apart.
bool keeps_frame_pointer(const Position& frame, const Position& outer) {
  return is_within(frame.frame_pointer, 2 * sizeof(void*), frame.stack_pointer,
                   outer.stack_pointer) &&
         frame.frame_pointer % sizeof(void*) == 0 &&
         word_at(frame.frame_pointer + sizeof(void*)).value == word_at(outer.address_place).value;
}

}  // namespace

Unwound unwind(const Routine& routine, Caller caller, int depth, ModuleCache& modules) {
  Unwound result;
  SiteStart start(routine, caller);
  const auto add = [&](std::uintptr_t address) {
    const state::Frame frame = modules.frame(address);
    if (result.frames.empty() ? start.is_at(address, owner(frame)) : owner(frame) != Owner::tool) {
      result.frames.push_back(frame);
    }
  };
  // A routine of MPI's that ends in a call to another returns straight to its wrapper.
  const bool from_wrapper = owner(modules.frame(caller.return_address)) == Owner::tool;
  add(from_wrapper ? reinterpret_cast<std::uintptr_t>(mpi_library_address) : caller.return_address);

  const WordReader reader;
  unw_context_t context;
  unw_cursor_t cursor;
  unw_getcontext(&context);
  if (unw_init_local(&cursor, &context) != 0) return result;
  Position frame;
  while (frame.stack_pointer <= caller.frame) {
    if (!step(cursor, frame)) return result;
  }
  if (frame.address != caller.return_address) return result;

  // The C library's frames that start the program or the thread never change, and need no words.
  const state::Module* libc =
      modules.frame(reinterpret_cast<std::uintptr_t>(gnu_get_libc_version())).module;
  std::size_t words_before_libc = 0;
  for (int steps = 0; steps < depth + most_frames_skipped && has_unwind_table(cursor); ++steps) {
    Position outer = frame;
    const bool in_libc = modules.frame(frame.address).module == libc;
    if (!step(cursor, outer) || outer.address_place - caller.frame >= farthest_word) {
      result.in_signal_handler = outer.interrupted;
      if (in_libc || frame.address - getauxval(AT_ENTRY) < 64)
        result.words.resize(words_before_libc);
      break;
    }
    result.truncated = std::ssize(result.frames) == depth;
    if (result.truncated) break;
    if (keeps_frame_pointer(frame, outer) && frame.frame_pointer_place >= caller.frame) {
      result.words.push_back(word_at(frame.frame_pointer_place));
    }
    result.words.push_back(word_at(outer.address_place));
    if (!in_libc) words_before_libc = result.words.size();
    add(outer.address);
    frame = outer;
  }
  std::ranges::sort(result.words, {}, &StackWord::place);
  return result;
}

Unwound unwind_from(const ucontext_t& registers, StackCopy copy, int depth, ModuleCache& modules) {
  Unwound result;
  const WordReader reader(copy);
  unw_context_t context;
  std::memcpy(&context, &registers, std::min(sizeof context, sizeof registers));
  unw_cursor_t cursor;
  if (unw_init_local2(&cursor, &context, UNW_INIT_SIGNAL_FRAME) != 0) return result;
  for (int steps = 0; steps < depth + most_frames_skipped; ++steps) {
    unw_word_t address = 0;
    unw_get_reg(&cursor, UNW_REG_IP, &address);
    const bool interrupted = steps == 0 || unw_is_signal_frame(&cursor) > 0;
    const state::Frame frame = modules.frame(address + interrupted);
    result.truncated = std::ssize(result.frames) == depth;
    if (result.truncated) break;
    if (owner(frame) != Owner::tool) result.frames.push_back(frame);
    const int stepped = has_unwind_table(cursor) || steps == 0 ? unw_step(&cursor) : -UNW_ENOINFO;
    result.truncated = stepped < 0;
    if (stepped <= 0) break;
  }
  return result;
}

std::optional<StackFrame> frame_holding(std::uintptr_t address) {
  const WordReader reader;
  unw_context_t context;
  unw_cursor_t cursor;
  unw_getcontext(&context);
  Position frame;
  if (unw_init_local(&cursor, &context) != 0 || !step(cursor, frame)) return std::nullopt;
  for (Position outer = frame; has_unwind_table(cursor) && step(cursor, outer); frame = outer) {
    if (address < frame.stack_pointer) break;
    if (address < outer.stack_pointer) {
      return StackFrame{frame.address, outer.stack_pointer, frame.frame_pointer};
    }
  }
  return std::nullopt;
}

bool any_caller(int depth, bool (*wanted)(std::uintptr_t address)) {
  const runtime::ErrnoAndCancelGuard guard;
  const WordReader reader;
  unw_context_t context;
  unw_cursor_t cursor;
  unw_getcontext(&context);
  if (unw_init_local(&cursor, &context) != 0) return false;
  for (Position frame; depth-- > 0 && step(cursor, frame);) {
    if (wanted(frame.address)) return true;
  }
  return false;
}

void forget_unwind_tables() { unw_flush_cache(unw_local_addr_space, 0, 0); }

}  // namespace mpireq::track
