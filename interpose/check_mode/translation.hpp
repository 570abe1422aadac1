// The handles of one call: the program's, and those that MPI is given for them.
#pragma once

#include <array>
#include <memory>

#include "interpose/check_mode/identity.hpp"

namespace mpireq::check_mode {

// A few on the stack, the rest on the heap.
template <class Element>
class Scratch {
 public:
  Element* make(std::size_t size) {
    if (size <= few_.size()) return few_.data();
    many_ = std::make_unique_for_overwrite<Element[]>(size);
    return many_.get();
  }

 private:
  std::array<Element, 16> few_;
  std::unique_ptr<Element[]> many_;
};

// MPI works on a copy, since another thread may read the program's variable to cancel the request.
//
// Once the layer has given up, it needs no lock and no memory: each token that the program passes
// is replaced for good, in its variable, by MPI's own handle. size() is then 0.
class Translation final : JumpListener {
 public:
  // Reports stale handles, and those that occur twice.
  Translation(const Call& call, MPI_Request* given, std::optional<int> count);
  ~Translation();
  Translation(const Translation&) = delete;
  Translation& operator=(const Translation&) = delete;

  std::size_t size() const { return size_; }
  MPI_Request* handles() const { return handles_; }
  Request* request(std::size_t index) const {
    return index < size_ ? slots_[index].request : nullptr;
  }

  // Shows the program what MPI has done to the handles, and retires the requests that are gone.
  void write_back();

 private:
  enum class Fault : std::uint8_t { none, stale, repeated };
  struct Slot {
    Request* request;
    Fault fault;
  };

  void look_up(std::size_t index, MPI_Request value, std::uint64_t serial);
  void clear_repeats(MPI_Request value) const;

  void before_jump() override;

  const Call& call_;
  MPI_Request* given_;
  std::size_t size_ = 0;
  bool is_array_;
  bool any_fault_ = false;
  Scratch<MPI_Request> handle_storage_;
  Scratch<Slot> slot_storage_;
  MPI_Request* handles_;
  Slot* slots_ = nullptr;
};

}  // namespace mpireq::check_mode
