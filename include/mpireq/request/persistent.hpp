// The requests that are started many times.
#ifndef MPIREQ_REQUEST_PERSISTENT_HPP
#define MPIREQ_REQUEST_PERSISTENT_HPP

#include <ranges>
#include <span>

#include "base.hpp"

// Open MPI 5 has the partitioned routines, though it declares MPI 3.1.
#if MPI_VERSION >= 4 || (defined(OMPI_MAJOR_VERSION) && OMPI_MAJOR_VERSION >= 5)
#define MPIREQ_HAS_PARTITIONED 1
#else
#define MPIREQ_HAS_PARTITIONED 0
#endif

namespace mpireq {

// What MPI cannot be asked about a raw persistent handle.
struct PersistentState {
  bool active = false;
  bool proc_null = false;  // its peer is MPI_PROC_NULL
};

namespace detail {

template <class Self>
class Startable : public Chainable<Self> {
 public:
  Startable() noexcept = default;

  explicit Startable(MPI_Request handle, PersistentState state = {}) : Chainable<Self>(handle) {
    if (handle == MPI_REQUEST_NULL) return;
    records.edit(this->home(), [&](Record& record) {
      record = {.persistent = true, .active = false, .peerless = state.proc_null, .attachments{}};
      records.set_active(record, state.active);
    });
  }

  void start() {
    if (!*this) throw Error(MPI_ERR_REQUEST, "start() on a null request");
    // Open MPI 4 would accept this.
    if (this->active()) throw Error(MPI_ERR_REQUEST, "start() on an active request; wait first");
    check(MPI_Start(this->home()), "MPI_Start");  // which may replace the handle
    records.visit(this->home(), [](Record& record) { records.set_active(record, true); });
  }
};

}  // namespace detail

// A persistent send, receive or collective.
class [[nodiscard]] PersistentRequest : public detail::Startable<PersistentRequest> {
 public:
  using RequestBase::cancel;
  using Startable::Startable;
};

// A partitioned send or receive. Threads may call ready and arrived at the same time.
class [[nodiscard]] PartitionedRequest : public detail::Startable<PartitionedRequest> {
 public:
  using Startable::Startable;

#if MPIREQ_HAS_PARTITIONED
  void ready(int partition) const { detail::check(MPI_Pready(partition, native()), "MPI_Pready"); }

  // Both ends are included.
  void ready_range(int low, int high) const {
    detail::check(MPI_Pready_range(low, high, native()), "MPI_Pready_range");
  }

  void ready_list(std::span<const int> partitions) const {
    for (const int partition : partitions) ready(partition);
  }

  [[nodiscard]] bool arrived(int partition) const {
    int flag = 0;
    detail::check(MPI_Parrived(native(), partition, &flag), "MPI_Parrived");
    return flag != 0;
  }
#endif
};

// One by one, since a failed MPI_Startall does not tell which requests it started.
template <std::ranges::input_range R>
requires requires(std::ranges::range_reference_t<R> request) { request.start(); }
void start_all(R&& requests) {
  for (auto& request : requests) request.start();
}

}  // namespace mpireq

#endif
