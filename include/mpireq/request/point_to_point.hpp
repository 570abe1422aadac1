// Typed sends and receives over contiguous ranges.
#ifndef MPIREQ_REQUEST_POINT_TO_POINT_HPP
#define MPIREQ_REQUEST_POINT_TO_POINT_HPP

#include <string>
#include <utility>

#include "buffer.hpp"
#include "one_shot.hpp"
#include "persistent.hpp"

#if MPI_VERSION >= 4
#define MPIREQ_DETAIL_FORMS(routine) #routine, routine, routine##_c
#else
#define MPIREQ_DETAIL_FORMS(routine) #routine, routine, nullptr
#endif

namespace mpireq {

template <Buffer R>
Request isend(R&& data, int destination, int tag, MPI_Comm comm) {
  return detail::post_send(std::forward<R>(data), [&](const auto& message) {
    return Request(detail::post(MPIREQ_DETAIL_FORMS(MPI_Isend), message, destination, tag, comm));
  });
}

template <Buffer R>
Request irecv(R&& data, int source, int tag, MPI_Comm comm) {
  const auto message = detail::receive_message(std::forward<R>(data));
  return Request(detail::post(MPIREQ_DETAIL_FORMS(MPI_Irecv), message, source, tag, comm));
}

template <Buffer R>
PersistentRequest send_init(R&& data, int destination, int tag, MPI_Comm comm) {
  return detail::post_send(std::forward<R>(data), [&](const auto& message) {
    return PersistentRequest(
        detail::post(MPIREQ_DETAIL_FORMS(MPI_Send_init), message, destination, tag, comm),
        {.proc_null = destination == MPI_PROC_NULL});
  });
}

template <Buffer R>
PersistentRequest recv_init(R&& data, int source, int tag, MPI_Comm comm) {
  const auto message = detail::receive_message(std::forward<R>(data));
  return PersistentRequest(
      detail::post(MPIREQ_DETAIL_FORMS(MPI_Recv_init), message, source, tag, comm),
      {.proc_null = source == MPI_PROC_NULL});
}

#if MPIREQ_HAS_PARTITIONED
namespace detail {

template <class Pointer, class Routine>
PartitionedRequest post_partitioned(const char* name, Routine routine,
                                    const Message<Pointer>& message, int partitions, int peer,
                                    int tag, MPI_Comm comm, MPI_Info info) {
  if (partitions < 1 || message.count % static_cast<std::size_t>(partitions) != 0) {
    throw Error(MPI_ERR_COUNT, std::string(name) + ": " + std::to_string(message.count) +
                                   " elements do not make " + std::to_string(partitions) +
                                   " equal partitions");
  }
  MPI_Request handle = MPI_REQUEST_NULL;
  // MPICH 4.0 declares the send buffer without const.
  check(routine(const_cast<void*>(message.data), partitions,
                static_cast<MPI_Count>(message.count) / partitions, message.datatype, peer, tag,
                comm, info, &handle),
        name);
  return PartitionedRequest(handle, {.proc_null = peer == MPI_PROC_NULL});
}

}  // namespace detail

template <Buffer R>
PartitionedRequest psend_init(R&& data, int partitions, int destination, int tag, MPI_Comm comm,
                              MPI_Info info = MPI_INFO_NULL) {
  return detail::post_send(std::forward<R>(data), [&](const auto& message) {
    return detail::post_partitioned("MPI_Psend_init", MPI_Psend_init, message, partitions,
                                    destination, tag, comm, info);
  });
}

template <Buffer R>
PartitionedRequest precv_init(R&& data, int partitions, int source, int tag, MPI_Comm comm,
                              MPI_Info info = MPI_INFO_NULL) {
  return detail::post_partitioned("MPI_Precv_init", MPI_Precv_init,
                                  detail::receive_message(std::forward<R>(data)), partitions,
                                  source, tag, comm, info);
}
#endif

}  // namespace mpireq

#undef MPIREQ_DETAIL_FORMS

#endif
