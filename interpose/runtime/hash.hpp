// Hashes that come out the same in every rank of a job.
#pragma once

#include <cstdint>
#include <string_view>

namespace mpireq::runtime {

inline constexpr std::uint64_t golden_ratio = 0x9e37'79b9'7f4a'7c15;

template <class T>
std::uint64_t bits(const T& value) {
  if constexpr (std::is_convertible_v<T, std::string_view>) {
    return std::hash<std::string_view>{}(value);
  } else if constexpr (std::is_pointer_v<T>) {
    return reinterpret_cast<std::uintptr_t>(value);
  } else {
    return static_cast<std::uint64_t>(value);
  }
}

template <class... Parts>
std::uint64_t hash(const Parts&... parts) {
  std::uint64_t result = 1;
  ((result = (result ^ bits(parts)) * golden_ratio, result ^= result >> 32), ...);
  return result;
}

}  // namespace mpireq::runtime
