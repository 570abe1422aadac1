// Truncated receives, through every routine. Each MPI leaves the array in a different state.
#pragma once

#include <unistd.h>

#include <algorithm>
#include <list>

#include "expect.hpp"

namespace cases {

template <class Range>
void complete_with(int routine, Range& requests) {
  if (routine == 0) mpireq::wait_any(requests);
  if (routine == 1) mpireq::test_any(requests);
  if (routine == 2) mpireq::wait_some(requests);
  if (routine == 3) mpireq::test_some(requests);
  if (routine == 4) mpireq::wait_all(requests);
  if (routine == 5) mpireq::test_all(requests);
  for (auto& request : requests) {
    if (routine == 6) mpireq::wait(request);
    if (routine == 7) mpireq::test(request);
  }
}

template <class Range>
void truncation(int routine, const std::vector<std::size_t>& bad) {
  constexpr std::size_t count = 100;  // MPICH works in batches of 64
  std::vector<int> values(count);
  std::vector<int> calls(count);
  std::vector<std::size_t> failed;
  Range requests;
  for (std::size_t index = 0; index < count; ++index) {
    const std::span buffer(&values[index], 1);
    if constexpr (std::same_as<typename Range::value_type, Request>) {
      requests.push_back(mpireq::irecv(buffer, peer(), int(index), MPI_COMM_WORLD));
    } else {
      requests.emplace_back(mpireq::recv_init(buffer, peer(), int(index), MPI_COMM_WORLD)).start();
    }
    requests.back().on_complete([&, index](const Status& status) {
      ++calls[index];
      if (status.error() != MPI_SUCCESS) failed.push_back(index);
    });
  }
  for (std::size_t index = 0; index < count; ++index) {
    const std::array data{1, 2};
    const bool longer = std::find(bad.begin(), bad.end(), index) != bad.end();
    MPI_Send(data.data(), longer ? 2 : 1, MPI_INT, peer(), int(index), MPI_COMM_WORLD);
  }
  MPI_Barrier(MPI_COMM_WORLD);

  std::size_t errors = 0;
  while (mpireq::any_active(requests)) {
    try {
      complete_with(routine, requests);
    } catch (const mpireq::Error& error) {
      EXPECT(error.error_class() == MPI_ERR_TRUNCATE && ++errors <= bad.size());
      EXPECT(routine >= 6 || std::find(bad.begin(), bad.end(), error.index()) != bad.end());
    }
    auto call = calls.begin();
    for (const auto& request : requests) EXPECT(*call++ == (request.active() ? 0 : 1));
  }
  std::sort(failed.begin(), failed.end());
  EXPECT(errors >= 1 && failed == bad);
}

// Open MPI 4's MPI_Testany hides the error of a persistent request, and MPICH 5's MPI_Waitsome and
// MPI_Testsome do not say which one failed.
inline bool tells_of_persistent_errors([[maybe_unused]] int routine) {
#if defined(OMPI_MAJOR_VERSION)
  return OMPI_MAJOR_VERSION >= 5 || routine != 1;
#else
  return routine != 2 && routine != 3;
#endif
}

inline void errors() {
  MPI_Comm_set_errhandler(MPI_COMM_WORLD, MPI_ERRORS_RETURN);
  MPI_Comm_set_errhandler(MPI_COMM_SELF, MPI_ERRORS_RETURN);
  EXPECT(refusal([] { mpireq::wait(mpireq::isend(std::array{1}, 9, 0, MPI_COMM_WORLD)); }) ==
         MPI_ERR_RANK);
  for (int routine = 0; routine < 8; ++routine) {
    for (const auto& bad : {std::vector<std::size_t>{1}, {3, 70, 71}}) {
      truncation<std::vector<Request>>(routine, bad);
      truncation<std::list<Request>>(routine, bad);
      if (tells_of_persistent_errors(routine))
        truncation<std::vector<PersistentRequest>>(routine, bad);
    }
  }
}

// What a destructor cannot throw, it prints.
inline void noisy_destruction() {
  int value = 0;
  Request request = receive(value, 1).on_complete([] { throw std::out_of_range("out of luck"); });
  deliver(1);
  request.reset();

  // The sender waits for the test to see the notice and make this file.
  if (rank() == 0) {
    thrown<std::out_of_range>([&] {
      const Request pending = mpireq::irecv(std::span(&value, 1), 1, 0, MPI_COMM_WORLD);
      throw std::out_of_range("unwinding");
    });
    EXPECT(value == 2);
  } else {
    while (access("noticed", F_OK) != 0) usleep(10000);
    mpireq::wait(mpireq::isend(std::array{2}, 0, 0, MPI_COMM_WORLD));
  }
}

}  // namespace cases
