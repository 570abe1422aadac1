// Persistent and partitioned requests, and adoption.
#pragma once

#include <memory>

#include "expect.hpp"

namespace cases {

inline void restarts() {
  int value = 0;
  int calls = 0;
  auto request = std::make_unique<PersistentRequest>(receive_init(value, 3));
  request->on_complete([&] { ++calls; });
  for (int round = 1; round <= 3; ++round) {
    request->start();
    EXPECT(refusal([&] { request->start(); }) == MPI_ERR_REQUEST && !request->test());
    deliver(3);
    request->wait();
    request->wait();
    mpireq::wait_all(std::span(request.get(), 1));
    EXPECT(calls == round && *request && !request->active());
  }
  request->on_complete([&] {
    if (calls == 5) return request.reset();
    request->start();
    deliver(3);
  });
  request->start();
  deliver(3);
  while (request) mpireq::wait(*request);
  EXPECT(calls == 5 && refusal([] { PersistentRequest().start(); }) == MPI_ERR_REQUEST);
}

// MPICH's any and some routines overlook these.
inline void no_peer() {
  std::array<int, 3> values{};
  int calls = 0;
  MPI_Request raw = MPI_REQUEST_NULL;
  MPI_Recv_init(&values[2], 1, MPI_INT, MPI_PROC_NULL, 0, MPI_COMM_SELF, &raw);
  std::array requests{receive_init(values[0], 1), receive_init(values[1], 0, MPI_PROC_NULL),
                      PersistentRequest(raw)};
  for (auto& request : requests) request.on_complete([&] { ++calls; });

  requests[0].start();  // pending all along
  requests[1].start();
  EXPECT(mpireq::wait_any(requests) == 1U);
  requests[1].start();
  EXPECT(mpireq::wait_some(requests) == std::vector<std::size_t>{1});
  deliver(1);
  EXPECT(mpireq::wait_any(requests) == 0U);

  requests[2].start();
  EXPECT(mpireq::wait_any(requests) == 2U && !mpireq::wait_any(requests));
  mpireq::start_all(std::span(requests).subspan(1));
  std::size_t done = 0;
  while (mpireq::any_active(requests)) done += mpireq::test_some(requests).size();
  EXPECT(done == 2 && calls == 6);
}

// Open MPI's MPI_Start replaces the handle of a buffered send whose last message is undelivered.
inline void start_replaces_the_handle() {
  std::vector<int> data(50000);
  if (rank() == 1) {
    MPI_Barrier(MPI_COMM_WORLD);
    for (int round = 0; round < 3; ++round) mpireq::wait(mpireq::irecv(data, 0, 0, MPI_COMM_WORLD));
    return;
  }
  std::vector<char> pool(3 * (data.size() * sizeof(int) + MPI_BSEND_OVERHEAD));
  MPI_Buffer_attach(pool.data(), int(pool.size()));
  MPI_Request raw = MPI_REQUEST_NULL;
  MPI_Bsend_init(data.data(), int(data.size()), MPI_INT, 1, 0, MPI_COMM_WORLD, &raw);
  int calls = 0;
  auto request = PersistentRequest(raw).on_complete([&] { ++calls; });
  for (int round = 0; round < 3; ++round) {
    request.start();
    request.wait();
  }
  EXPECT(calls == 3);
  MPI_Barrier(MPI_COMM_WORLD);
  request.reset();
  void* detached = nullptr;
  int size = 0;
  MPI_Buffer_detach(static_cast<void*>(&detached), &size);
}

inline void partitions([[maybe_unused]] bool loaded) {
#if MPIREQ_HAS_PARTITIONED
  std::vector<int> data(8);
  EXPECT(refusal([&] {
           static_cast<void>(mpireq::psend_init(data, 3, peer(), 0, MPI_COMM_WORLD));
         }) == MPI_ERR_COUNT);
  auto request = rank() == 0 ? mpireq::psend_init(data, 4, 1, 0, MPI_COMM_WORLD)
                             : mpireq::precv_init(data, 4, 0, 0, MPI_COMM_WORLD);
  if (loaded) request = std::get<mpireq::PartitionedRequest>(mpireq::adopt(request.release()));
  int calls = 0;
  request.on_complete([&] { ++calls; });
  for (int round = 1; round <= 2; ++round) {
    if (rank() == 0) data.assign(8, round);
    request.start();
    if (rank() == 0) {
      request.ready(3);
      request.ready_range(1, 2);
      request.ready_list(std::array{0});
    } else {
      while (!request.arrived(3)) {
      }
      EXPECT(data[7] == round);
    }
    EXPECT(mpireq::wait_any(std::span(&request, 1)) == 0U);
    EXPECT(calls == round && data == std::vector(8, round));
  }
#endif
}

inline void adoption(bool loaded) {
  EXPECT(!std::get<Request>(mpireq::adopt(MPI_REQUEST_NULL)));
  std::array<int, 3> values{};
  if (!loaded) {
    const Request request = receive(values[0], 0);
    const auto error =
        thrown<mpireq::Error>([&] { static_cast<void>(mpireq::adopt(request.native())); });
    EXPECT(std::string_view(error.what()).find("mpireq-run") != std::string_view::npos);
    return deliver(0);
  }
  auto started = receive_init(values[1], 1);
  started.start();
  std::array requests{mpireq::adopt(receive(values[0], 0).release()),
                      mpireq::adopt(started.release()),
                      mpireq::adopt(receive_init(values[2], 2).release()),
                      mpireq::adopt(mpireq::grequest_start().release())};
  MPI_Request stale = std::get<Request>(requests[0]).native();
  EXPECT(std::get<PersistentRequest>(requests[1]).active());
  EXPECT(!std::get<PersistentRequest>(requests[2]).active());
  std::get<mpireq::GeneralizedRequest>(requests[3]).complete();
  EXPECT(mpireq::wait_any(requests) == 3U);
  deliver(1);
  EXPECT(mpireq::wait(requests[1]).tag() == 1);
  deliver(0);
  EXPECT(mpireq::wait_any(requests) == 0U && !mpireq::wait_any(requests));
  EXPECT(refusal([&] { static_cast<void>(mpireq::adopt(stale)); }) == MPI_ERR_REQUEST);
}

inline void flavors(bool loaded) {
  restarts();
#ifndef MPI_COMPLETES_INACTIVE_REQUESTS  // Intel MPI does, if they name MPI_PROC_NULL
  no_peer();
#endif
  start_replaces_the_handle();
  partitions(loaded);
  adoption(loaded);
}

}  // namespace cases
