// bad-argument, for the routines that make datatypes, groups, communicators and files.
#pragma once

#include <bit>
#include <vector>

#include "interpose/mpi/calls.hpp"

namespace mpireq::checks::bad_constructor {

namespace calls = mpi::calls;
using event::Checking;
using mpi::bad_argument;
using mpi::one_of;

inline void check_order(int order) {
  if (order == MPI_ORDER_C || order == MPI_ORDER_FORTRAN) return;
  bad_argument(fmt::format("order = {}", order), "pass MPI_ORDER_C or MPI_ORDER_FORTRAN");
}

// Nothing if the group may be invalid.
inline std::optional<int> size_of(MPI_Group group) {
  int size = 0;
  if (!mpi::is_valid_group(group)) return std::nullopt;
  mpi::direct.Group_size(group, &size);
  return size;
}

inline bool check_member(const char* name, int index, int rank, int size) {
  if (rank >= 0 && rank < size) return true;
  bad_argument(
      fmt::format("rank {} in {}[{}], but the group has {} members", rank, name, index, size),
      "name ranks of this group, which count from 0");
  return false;
}

// Each rank may be named once.
class Selection {
 public:
  Selection(const char* name, int size) : name_(name), taken_(size) {}

  bool add(int index, int rank) {
    if (!check_member(name_, index, rank, static_cast<int>(taken_.size()))) return false;
    if (!taken_[rank]) return taken_[rank] = true;
    bad_argument(fmt::format("rank {} a second time, in {}[{}]", rank, name_, index),
                 "name each rank once");
    return false;
  }

 private:
  const char* name_;
  std::vector<bool> taken_;
};

struct Subscriber : AtLevel<Level::always> {
  template <one_of<calls::Type_create_subarray, calls::Type_create_subarray_c> Call>
  static void on(const Checking<Call>& call) {
    check_order(call.order);
    for (int at = 0; at < call.ndims; ++at) {
      const std::int64_t size = call.array_of_sizes[at];
      const std::int64_t part = call.array_of_subsizes[at];
      const std::int64_t start = call.array_of_starts[at];
      // The libraries take an empty part, which the standard does not have.
      if (start + part <= size || part == 0) continue;
      bad_argument(fmt::format("array_of_starts[{0}] = {1} and array_of_subsizes[{0}] = {2}, which "
                               "reach past array_of_sizes[{0}] = {3}",
                               at, start, part, size),
                   "starts count from 0, in Fortran too");
    }
  }

  template <one_of<calls::Type_create_darray, calls::Type_create_darray_c> Call>
  static void on(const Checking<Call>& call) {
    check_order(call.order);
    if (call.rank < 0 || call.rank >= call.size) {
      bad_argument(fmt::format("rank = {}, with size = {}", call.rank, call.size));
    }
    double processes = 1;
    for (int at = 0; at < call.ndims; ++at) processes *= call.array_of_psizes[at];
    if (call.ndims > 0 && processes != call.size) {
      bad_argument(
          fmt::format("array_of_psizes for {} processes, with size = {}", processes, call.size));
    }
  }

  template <one_of<calls::Group_incl, calls::Group_excl> Call>
  static void on(const Checking<Call>& call) {
    const auto size = size_of(call.group);
    if (!size || call.n == 0) return;
    if (!call.ranks) return bad_argument("a null pointer for ranks");
    Selection selection("ranks", *size);
    for (int at = 0; at < call.n && selection.add(at, call.ranks[at]); ++at) {
    }
  }

  template <one_of<calls::Group_range_incl, calls::Group_range_excl> Call>
  static void on(const Checking<Call>& call) {
    const auto size = size_of(call.group);
    if (!size || !call.ranges) return;
    Selection selection("ranges", *size);
    for (int at = 0; at < call.n; ++at) {
      const auto [first, last, stride] = call.ranges[at];
      if (stride == 0) return bad_argument(fmt::format("a stride of 0 in ranges[{}]", at));
      for (std::int64_t rank = first; stride > 0 ? rank <= last : rank >= last; rank += stride) {
        if (!selection.add(at, static_cast<int>(rank))) return;
      }
    }
  }

  static void on(const Checking<calls::Group_translate_ranks>& call) {
    const auto size = size_of(call.group1);
    for (int at = 0; size && call.ranks1 && at < call.n; ++at) {
      if (call.ranks1[at] != MPI_PROC_NULL && !check_member("ranks1", at, call.ranks1[at], *size))
        return;
    }
  }

  static void on(const Checking<calls::Comm_split>& call) {
    if (call.color >= 0 || call.color == MPI_UNDEFINED) return;
    bad_argument(fmt::format("color = {}, which is negative", call.color),
                 "pass MPI_UNDEFINED for a rank that joins no new communicator");
  }

  static void on(const Checking<calls::File_open>& call) {
    const auto has = [&](int modes) {
      return std::popcount(static_cast<unsigned>(call.amode & modes));
    };
    const char* fault =
        has(MPI_MODE_RDONLY | MPI_MODE_RDWR | MPI_MODE_WRONLY) != 1
            ? "needs exactly one of MPI_MODE_RDONLY, MPI_MODE_RDWR and MPI_MODE_WRONLY"
        : has(MPI_MODE_RDONLY) && has(MPI_MODE_CREATE | MPI_MODE_EXCL)
            ? "has MPI_MODE_RDONLY with MPI_MODE_CREATE or MPI_MODE_EXCL"
        : has(MPI_MODE_RDWR | MPI_MODE_SEQUENTIAL) == 2
            ? "has MPI_MODE_RDWR with MPI_MODE_SEQUENTIAL"
            : nullptr;
    if (fault) bad_argument(fmt::format("amode = {}, which {}", call.amode, fault));
  }

  template <one_of<calls::File_seek, calls::File_seek_shared> Call>
  static void on(const Checking<Call>& call) {
    if (call.whence != MPI_SEEK_SET && call.whence != MPI_SEEK_CUR && call.whence != MPI_SEEK_END) {
      bad_argument(
          fmt::format("whence = {}", call.whence),
          "pass MPI_SEEK_SET, MPI_SEEK_CUR or MPI_SEEK_END, and not the C library's constants");
    }
  }

  // Reads and writes at an explicit offset.
  template <class Call>
  requires requires(Call call) {
    call.offset;
    call.buf;
  }
  static void on(const Checking<Call>& call) {
    if (call.offset < 0 && call.count > 0) {
      bad_argument(fmt::format("offset = {}, which is negative", call.offset),
                   "compute the offset as an MPI_Offset, so that it cannot overflow");
    }
  }
};

}  // namespace mpireq::checks::bad_constructor
