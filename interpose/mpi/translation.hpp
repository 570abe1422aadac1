// The handles of one call under --check: the program's, and those that MPI is given for them.
#pragma once

#include <memory>

#include "interpose/mpi/tokens.hpp"

namespace mpireq::mpi {

// MPI works on a copy, since another thread may read the program's variable to cancel the request.
// After a fault of ours there is no copy, and the tokens are removed instead.
class Translation {
 public:
  Translation(track::Call& call, const Requests& arguments);
  ~Translation();
  Translation(const Translation&) = delete;
  Translation& operator=(const Translation&) = delete;

  MPI_Request* handles() const { return handles_; }

  // Shows the program what MPI has done to the handles.
  void write_back();

 private:
  enum class Fault : std::uint8_t { none, stale, repeated };
  struct Slot {
    MPI_Request passed;
    Fault fault;
    Token* token;
  };

  // A few on the stack, the rest on the heap.
  template <class Element>
  struct Scratch {
    std::array<Element, 16> few;
    std::unique_ptr<Element[]> many;
    Element* make(std::size_t size) {
      if (size <= few.size()) return few.data();
      return (many = std::make_unique_for_overwrite<Element[]>(size)).get();
    }
  };

  Slot look_up(std::size_t index, std::uint64_t serial);

  track::Call& call_;
  MPI_Request *given_, *handles_;
  std::size_t size_ = 0;
  Slot* slots_ = nullptr;
  bool any_fault_ = false;
  Scratch<MPI_Request> handle_storage_;
  Scratch<Slot> slot_storage_;
};

}  // namespace mpireq::mpi
