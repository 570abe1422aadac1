// Callbacks, kept objects and the end of a request's life.
#pragma once

#include <memory>
#include <stdexcept>
#include <thread>

#include "expect.hpp"

namespace cases {

inline void callbacks_post_requests() {
  std::array<int, 40> values{};
  std::vector<Request> requests;
  int posted = 0;
  const auto post = [&](const auto& again) -> void {
    if (posted == int(values.size())) return;
    const int tag = posted++;
    requests.push_back(receive(values[std::size_t(tag)], tag).on_complete([&] { again(again); }));
    requests.shrink_to_fit();  // so that the next one moves them all
    deliver(tag);
  };
  for (int first = 0; first < 3; ++first) post(post);
  mpireq::wait_all(requests);
  EXPECT(posted == 6 && mpireq::any_active(requests));
  while (mpireq::wait_any(requests)) mpireq::wait_some(requests);
  EXPECT(requests.size() == values.size() && values.back() == 39);
}

inline void callbacks_throw() {
  std::array<int, 3> values{};
  std::vector<int> order;
  std::vector<Request> requests;
  for (int tag = 0; tag < 3; ++tag) {
    requests.push_back(receive(values[std::size_t(tag)], tag));
    requests.back().on_complete([tag] { throw std::out_of_range(std::to_string(tag)); });
    requests.back().on_complete([&, own = std::make_unique<int>(tag)] { order.push_back(*own); });
  }
  deliver(2);
  EXPECT(*thrown<std::out_of_range>([&] { mpireq::wait_any(requests); }).what() == '2');
  EXPECT(requests[0] && requests[1] && !requests[2]);
  deliver(1);
  deliver(0);
  EXPECT(*thrown<std::out_of_range>([&] { mpireq::wait_all(requests); }).what() == '0');
  EXPECT(order == std::vector{2, 0, 1} && !mpireq::wait_any(requests));
}

inline void kept_objects() {
  auto buffer = std::make_shared<std::vector<int>>(1);
  const std::weak_ptr watch = buffer;
  auto request = mpireq::irecv(*buffer, 0, 7, MPI_COMM_SELF).keep_alive(buffer);
  int seen = 0;
  request.on_complete([&] { seen = watch.lock()->front(); });
  buffer.reset();
  EXPECT(refusal([&] { static_cast<void>(request.release()); }) == MPI_ERR_REQUEST);
  deliver(7);
  EXPECT(!watch.expired());
  request.wait();
  EXPECT(seen == 7 && watch.expired());

  Request().on_complete([&](const Status& status) { seen = status.tag(); }).reset();
  EXPECT(seen == MPI_ANY_TAG);
}

inline void destruction_waits() {
  int value = 0;
  int calls = 0;
  if (rank() == 0) {
    const auto request =
        mpireq::irecv(std::span(&value, 1), 1, 0, MPI_COMM_WORLD).on_complete([&] { ++calls; });
    MPI_Barrier(MPI_COMM_WORLD);
  } else {
    MPI_Barrier(MPI_COMM_WORLD);
    mpireq::wait(mpireq::isend(std::array{5}, 0, 0, MPI_COMM_WORLD));
  }
  EXPECT(rank() == 1 || (value == 5 && calls == 1));

  int other = 0;
  calls = 0;
  Request request = receive(value, 1).on_complete([&] { calls += 1; });
  Request next = receive(other, 2).on_complete([&] { calls += 10; });
  std::swap(request, next);
  std::swap(request, next);
  deliver(1);
  request = std::move(next);
  EXPECT(value == 1 && calls == 1 && request.active());
  request.cancel();
  EXPECT(request.wait().cancelled() && calls == 11);

  MPI_Ibarrier(MPI_COMM_WORLD, request.out());
  MPI_Request raw = request.release();
  EXPECT(!request && MPI_Wait(&raw, MPI_STATUS_IGNORE) == MPI_SUCCESS);
}

inline void callbacks_in_threads() {
  std::vector<std::jthread> threads;
  for (int thread = 0; thread < 4; ++thread) {
    threads.emplace_back([] {
      int calls = 0;
      std::vector<Request> requests;
      for (int round = 0; round < 500; ++round) {
        requests.push_back(
            mpireq::isend(std::array{1}, MPI_PROC_NULL, 0, MPI_COMM_SELF).on_complete([&] {
              ++calls;
            }));
        if (round % 3 == 0) mpireq::wait_any(requests);
      }
      mpireq::wait_all(requests);
      EXPECT(calls == 500);
    });
  }
  auto generalized = mpireq::grequest_start();
  const std::jthread worker([&] { generalized.complete(); });
  EXPECT(!generalized.wait().cancelled());
}

inline void callbacks() {
  callbacks_post_requests();
  callbacks_throw();
  kept_objects();
  destruction_waits();
  callbacks_in_threads();
}

}  // namespace cases
