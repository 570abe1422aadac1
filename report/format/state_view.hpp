// Checked access to the records of a state, which may be cut short, damaged or changing.
#pragma once

#include <algorithm>
#include <cstring>
#include <map>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "report/format/state_layout.hpp"

namespace mpireq::state {

// Records are copied out. The pointers in them are never followed, only passed to at().
class View {
 public:
  explicit View(const std::vector<std::span<const std::byte>>& segments);

  // Whether part of the state was missing or made no sense.
  bool damaged() const { return damaged_; }

  bool is_copy() const { return is_copy_; }

  // The record `index` places after the one that the rank had at `address`.
  template <class T>
  std::optional<T> at(const T* address, std::size_t index = 0) const {
    const std::byte* bytes = find(T::type, sizeof(T), address, index);
    return bytes ? std::optional(copy<T>(bytes)) : std::nullopt;
  }

  // A record with the fields that a later layout added, which are zero in an earlier one.
  template <class Extended, class T>
  Extended extended(const T* address, const T& record) const {
    const std::byte* bytes = version_ >= 2 ? find(T::type, sizeof(Extended), address, 0) : nullptr;
    return bytes ? copy<Extended>(bytes) : Extended{record};
  }

  // Calls visit(address in the rank, record) for each T.
  template <class T, class Visit>
  void each(Visit visit) const {
    for (const auto& [address, array] : arrays_) {
      if (array.type != T::type || array.stride < sizeof(T)) continue;
      for (std::size_t offset = 0; offset < array.bytes.size(); offset += array.stride) {
        visit(reinterpret_cast<const T*>(address + offset), copy<T>(&array.bytes[offset]));
      }
    }
  }

  template <class T>
  static T copy(const std::byte* bytes) {
    T record;
    std::memcpy(static_cast<void*>(&record), bytes, sizeof record);
    return record;
  }

 private:
  struct Array {
    Type type;
    std::size_t stride;
    std::span<const std::byte> bytes;  // whole records only
  };

  void index_segment(std::span<const std::byte> bytes);
  const std::byte* find(Type type, std::size_t size, const void* address, std::size_t index) const;

  std::map<std::uintptr_t, Array> arrays_;
  std::uint32_t version_ = 0;
  bool damaged_ = false;
  bool is_copy_ = false;
};

template <std::size_t size>
std::string text(const Text<size>& characters) {
  return {characters.begin(), std::find(characters.begin(), characters.end(), '\0')};
}

}  // namespace mpireq::state
