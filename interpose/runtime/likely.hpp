// Lays the hot path out as one straight run. [[likely]] speaks only for the last test of several.
#pragma once

namespace mpireq {

[[gnu::always_inline]] inline bool likely(bool condition) {
  return __builtin_expect(condition, true);
}
[[gnu::always_inline]] inline bool unlikely(bool condition) {
  return __builtin_expect(condition, false);
}

}  // namespace mpireq
