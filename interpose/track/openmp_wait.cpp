#include "interpose/track/openmp_wait.hpp"

#include <algorithm>
#include <array>
#include <string_view>

#include "interpose/runtime/mpi_libraries.hpp"
#include "interpose/track/thread_snapshot.hpp"

namespace mpireq::track {
namespace {

// Python's wheels rename a library to libgomp-HASH.so.
constexpr std::string_view openmp_files[] = {"libgomp.",  "libgomp-",  "libomp.",  "libomp-",
                                             "libiomp5.", "libiomp5-", "libnvomp."};
constexpr std::string_view libc_files[] = {"libc.so", "libc-2.", "libpthread.", "libpthread-"};

// A loop that waits for another thread tells the processor so.
bool is_in_spin_loop(std::uintptr_t instruction) {
#if defined(__x86_64__)
  constexpr std::string_view hint = "\xf3\x90";  // pause
#elif defined(__aarch64__)
  constexpr std::string_view hint = "\x3f\x20\x03\xd5";  // yield
#endif
  std::array<char, 64> code{};
  read_memory(instruction - code.size() / 2, std::as_writable_bytes(std::span(code)));
  return std::string_view(code.data(), code.size()).find(hint) != std::string_view::npos;
}

}  // namespace

bool waits_in_openmp(const Unwound& stack, std::uintptr_t instruction, bool blocked) {
  const auto in_libc = [](const state::Frame& frame) { return is_in_file(frame, libc_files); };
  const auto in_openmp = [](const state::Frame& frame) { return is_in_file(frame, openmp_files); };
  const auto innermost = std::ranges::find_if_not(stack.frames, in_libc);
  if (innermost == stack.frames.end() || !in_openmp(*innermost)) return false;
  const bool has_no_work =
      !stack.truncated && std::ranges::all_of(stack.frames, [&](const state::Frame& frame) {
        return in_libc(frame) || in_openmp(frame);
      });
  return blocked || has_no_work || is_in_spin_loop(instruction);
}

}  // namespace mpireq::track
