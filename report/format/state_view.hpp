// Checked access to the records of a state, which may be cut short, damaged or changing.
#pragma once

#include <cstring>
#include <span>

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
    const auto bytes = find(T::type, address, index);
    return bytes.empty() ? std::nullopt : std::optional(copy<T>(bytes));
  }

  // Calls visit(address in the rank, record) for each T.
  template <class T, class Visit>
  void each(Visit visit) const {
    for (const auto& [address, array] : arrays_) {
      if (array.type != T::type) continue;
      for (std::size_t offset = 0; offset < array.bytes.size(); offset += array.stride) {
        visit(reinterpret_cast<const T*>(address + offset), copy<T>(array.record(offset)));
      }
    }
  }

  // Members that were added since these bytes were written are zero.
  template <class T>
  static T copy(std::span<const std::byte> bytes) {
    T record;
    std::memset(static_cast<void*>(&record), 0, sizeof record);
    std::memcpy(static_cast<void*>(&record), bytes.data(), std::min(bytes.size(), sizeof record));
    return record;
  }

 private:
  struct Array {
    Type type;
    std::size_t record_size, stride;
    std::span<const std::byte> bytes;  // whole records only

    std::span<const std::byte> record(std::size_t offset) const {
      return bytes.subspan(offset, record_size);
    }
  };

  void index_segment(std::span<const std::byte> bytes);
  std::span<const std::byte> find(Type type, const void* address, std::size_t index) const;

  std::map<std::uintptr_t, Array> arrays_;
  bool damaged_ = false;
  bool is_copy_ = false;
};

template <std::size_t size>
std::string text(const Text<size>& characters) {
  return {characters.begin(), std::find(characters.begin(), characters.end(), '\0')};
}

}  // namespace mpireq::state
