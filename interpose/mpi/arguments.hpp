// The typed events that wrappers make of their calls. spec/routines.txt says which parameter fills
// which member. A buffer, count, type or tag that is of no one direction fills both.
#pragma once

#include <algorithm>
#include <optional>

#include "interpose/mpi/library.hpp"
#include "interpose/runtime/likely.hpp"
#include "interpose/track/routine.hpp"

namespace mpireq::mpi {

// When the parameters of one direction are significant, as spec/table.py explains. Bits.
namespace when {
inline constexpr std::uint8_t root = 1, member = 2, not_first = 4, not_in_place = 8, not_no_op = 16,
                              leader = 32;
}

// Where it is not significant it may hold anything.
struct Part {
  const void* buffer = nullptr;
  MPI_Count count = 1;
  MPI_Datatype type{};
  int peer = 0;
  int tag = 0;
  std::uint8_t when = 0;
};

// Point-to-point calls: blocking, nonblocking, persistent and partitioned, and probes.
struct Message {
  Part send, receive;
  MPI_Comm communicator{};
  int partitions = 0;
  int* flag = nullptr;
  MPI_Message* message = nullptr;
  MPI_Status* status = MPI_STATUS_IGNORE;
  MPI_Request* request = nullptr;

  // Its only direction, or the send of a send-receive.
  const Part& first(const track::Routine& routine) const {
    return routine.is(state::trait::sends) ? send : receive;
  }
};

// Calls that are given requests.
struct Requests {
  std::optional<int> count;  // of an array
  MPI_Request* handles = nullptr;
  int *flag = nullptr, *index = nullptr, *outcount = nullptr, *indices = nullptr;
  MPI_Status* status = MPI_STATUS_IGNORE;
  MPI_Status* statuses = MPI_STATUSES_IGNORE;
  int first = 0, last = -1, length = 0;  // Partitions are a range, or a list.
  const int* partition_list = nullptr;

  // MPI will refuse a negative count or a null array.
  std::size_t size() const { return likely(handles) ? std::max(count.value_or(1), 0) : 0; }
  // Calls visit(first, last) for each range of partitions.
  void each_range(auto visit) const {
    if (first <= last) visit(first, last);
    for (int at = 0; partition_list && at < length; ++at)
      visit(partition_list[at], partition_list[at]);
  }
};

// An array of counts or displacements: int, or a wider type in the large-count forms.
struct Integers {
  Integers() = default;
  template <class Integer>
  Integers(const Integer* values)  // NOLINT(google-explicit-constructor)
      : data(values), width(sizeof(Integer)) {}
  std::int64_t operator[](int index) const {
    return width == sizeof(int) ? static_cast<const int*>(data)[index]
                                : static_cast<const std::int64_t*>(data)[index];
  }

  const void* data = nullptr;
  std::size_t width = 0;
};

struct Side : Part {
  Integers counts, displacements;
  const MPI_Datatype* types = nullptr;
};

// Collectives that move data, in their blocking, nonblocking and persistent forms.
struct Collective {
  Side send, receive;
  std::optional<int> root;
  MPI_Op op{};
  MPI_Comm communicator{};
  MPI_Request* request = nullptr;

  // `across` is whether the communicator is an intercommunicator.
  bool is_root(int rank, bool across) const { return root == (across ? MPI_ROOT : rank); }
  bool is_significant(const Side& side, int rank, bool across) const {
    const int failed = (is_root(rank, across) ? across * when::member : when::root) |
                       (rank == 0) * when::not_first |
                       (side.buffer == MPI_IN_PLACE) * when::not_in_place;
    return (side.when & failed) == 0 && root != MPI_PROC_NULL;
  }
};

// One-sided and file operations, and whatever else blocks or creates a request.
struct Operation {
  Part send, receive;
  std::optional<MPI_Comm> communicator;
  std::optional<MPI_Win> window;
  std::optional<MPI_File> file;
  std::optional<int> target;
  std::optional<MPI_Aint> target_displacement;  // of every access
  MPI_Count target_count = 1;
  std::optional<MPI_Datatype> target_type;  // unless the routine has one datatype for all
  std::optional<MPI_Op> op;
  int lock_type = MPI_LOCK_SHARED;
  int* flag = nullptr;
  MPI_Request* request = nullptr;

  bool is_significant(const Part& part) const {
    return (part.when & when::not_no_op) == 0 || op != MPI_NO_OP;
  }
  // Of an access. `receive` is its result buffer, or else its origin buffer.
  bool is_empty() const { return target_count <= 0 || receive.count <= 0; }
};

// Calls that make or free a communicator, a window or a file.
struct Derivation {
  MPI_Comm communicator = MPI_COMM_NULL;  // the parent
  int tag = 0;
  const char* label = nullptr;
  MPI_Comm* communicator_variable = nullptr;
  MPI_Win* window_variable = nullptr;
  MPI_File* file_variable = nullptr;
  MPI_Request* request = nullptr;
};

struct Lifecycle {
  Session* session_variable = nullptr;
  int code = 0;
};

// NOLINTBEGIN(misc-redundant-expression): the standard lets the two differ
inline const MPI_Status* unless_ignored(const MPI_Status* status) {
  return status == MPI_STATUS_IGNORE || status == MPI_STATUSES_IGNORE ? nullptr : status;
}
// NOLINTEND(misc-redundant-expression)

}  // namespace mpireq::mpi
