// Waits and tests over each shape of range.
#pragma once

#include <algorithm>
#include <functional>
#include <list>
#include <numeric>
#include <random>

#include "expect.hpp"

namespace cases {

template <class Range>
void expect_idle(Range& requests) {
  EXPECT(!mpireq::any_active(requests));
  EXPECT(!mpireq::wait_any(requests) && !mpireq::test_any(requests));
  EXPECT(mpireq::wait_some(requests).empty() && mpireq::test_some(requests).empty());
  EXPECT(mpireq::test_all(requests));
  mpireq::wait_all(requests);
}

inline void nothing_to_wait_for() {
  std::vector<Request> requests;
  expect_idle(requests);
  requests.resize(3);
  expect_idle(requests);
  EXPECT(mpireq::test(requests[0]) && mpireq::wait(Request()).tag() == MPI_ANY_TAG);

  int value = 0;
  std::array<PersistentRequest, 2> inactive{receive_init(value, 1), PersistentRequest()};
  inactive[0].start();
  deliver(1);
  inactive[0].wait();
  expect_idle(inactive);
}

// Requests complete in a random order, through a random routine, a few at a time.
template <class Range>
void any_order(unsigned seed) {
  constexpr std::size_t count = 150;
  std::mt19937 random(seed);
  std::vector<int> values(count, -1);
  std::vector<int> calls(count);
  std::vector<std::size_t> order(count);
  std::iota(order.begin(), order.end(), std::size_t{0});
  Range requests;
  for (const std::size_t index : order) {
    requests.push_back(
        receive(values[index], int(index)).on_complete([&, index] { ++calls[index]; }));
  }
  std::shuffle(order.begin(), order.end(), random);

  std::vector<int> expected(count);
  const auto completed = [&](std::size_t index, const Status& status) {
    EXPECT(status.tag() == int(index) && values[index] == int(index));
    EXPECT(!*std::next(requests.begin(), std::ptrdiff_t(index)));
    EXPECT(++expected[index] == 1);
  };
  for (std::size_t delivered = 0, done = 0; done < count;) {
    if (delivered == done) {
      EXPECT(!mpireq::test_any(requests) && mpireq::test_some(requests).empty());
      EXPECT(!mpireq::test_all(requests) && mpireq::any_active(requests));
      for (auto n = 1 + random() % 4; n > 0 && delivered < count; --n)
        deliver(int(order[delivered++]));
    }
    const bool block = random() % 2 == 0;
    if (random() % 2 == 0) {
      Status status;
      const auto index =
          block ? mpireq::wait_any(requests, &status) : mpireq::test_any(requests, &status);
      EXPECT(index || !block);
      if (index) completed(*index, status);
    } else {
      std::vector<Status> statuses;
      const auto indices =
          block ? mpireq::wait_some(requests, &statuses) : mpireq::test_some(requests, &statuses);
      EXPECT(indices.size() == statuses.size() && (!indices.empty() || !block));
      for (std::size_t at = 0; at < indices.size(); ++at) completed(indices[at], statuses[at]);
    }
    EXPECT(calls == expected);
    done = std::size_t(std::count(expected.begin(), expected.end(), 1));
  }
  expect_idle(requests);
}

inline void mixed_flavors() {
  std::array<int, 2> values{};
  Request basic = receive(values[0], 1);
  PersistentRequest persistent = receive_init(values[1], 2);
  auto generalized = mpireq::grequest_start();
  const std::array<std::reference_wrapper<mpireq::RequestBase>, 3> all{basic, persistent,
                                                                       generalized};
  persistent.start();
  deliver(2);
  EXPECT(mpireq::wait_any(all) == 1U && persistent && !persistent.active());
  generalized.complete();
  EXPECT(mpireq::wait_any(all) == 2U && !generalized);
  deliver(1);
  std::vector<Status> statuses;
  mpireq::wait_all(all, &statuses);
  EXPECT(!basic && statuses.size() == 3 && statuses[0].count(MPI_INT) == 1U);
  EXPECT(statuses[0].error() == MPI_SUCCESS && statuses[1].tag() == MPI_ANY_TAG);
}

// MPI gives all of these one handle value.
inline void shared_handle_values() {
  std::vector<Request> requests;
  std::array<int, 5> calls{};
  for (int& count : calls) {
    requests.push_back(
        mpireq::isend(std::vector{1}, MPI_PROC_NULL, 0, MPI_COMM_SELF).on_complete([&] {
          ++count;
        }));
  }
  EXPECT(mpireq::wait_any(std::span(requests).subspan(3, 1)) == 0U);
  EXPECT(calls == std::array{0, 0, 0, 1, 0});
  mpireq::wait_all(requests);
  EXPECT(calls == std::array{1, 1, 1, 1, 1});
}

inline void waits() {
  nothing_to_wait_for();
  any_order<std::vector<Request>>(1);
  any_order<std::list<Request>>(2);
  mixed_flavors();
  shared_handle_values();
}

}  // namespace cases
