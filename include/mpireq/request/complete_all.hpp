// Completing all the requests of a batch, the same way on every MPI.
#ifndef MPIREQ_REQUEST_COMPLETE_ALL_HPP
#define MPIREQ_REQUEST_COMPLETE_ALL_HPP

#include <algorithm>
#include <cstddef>
#include <vector>

#include "outcome.hpp"

namespace mpireq::detail {

inline bool pending(const MPI_Status& status) {
  return status.MPI_ERROR == MPI_ERR_PENDING || class_of(status.MPI_ERROR) == MPI_ERR_PENDING;
}

// MPICH's MPI_Testall may fail and leave the failed request live, to fail the same way for ever:
// 5.0 while another is pending, 4.0 in an array of more than 64.
inline void test_again(MPI_Request* home, MPI_Status& status) {
  MPI_Status again = status;
  int done = 0;
  const int code = MPI_Test(home, &done, &again);
  if (done != 0 && pending(status)) status = Status(again, code).native();
}

inline bool complete_all(Mode mode, Batch& batch, std::vector<Status>* statuses) {
  if (statuses != nullptr) statuses->clear();
  if (batch.size() == 0) return true;
  // Never MPI_STATUSES_IGNORE: with it, Open MPI 5 reports success for a failed request.
  Scratch<MPI_Status> raw(batch.size());
  std::fill_n(raw.data(), batch.size(), Status(Status().native(), MPI_ERR_PENDING).native());
  int done = mode == Mode::wait ? 1 : 0;
  const int code = batch.call([&](int count, MPI_Request* handles) {
    return mode == Mode::wait ? MPI_Waitall(count, handles, raw.data())
                              : MPI_Testall(count, handles, &done, raw.data());
  });
  if (code == MPI_SUCCESS && done == 0) return false;
  Outcome outcome(batch, code, statuses);
  const bool retest = mode == Mode::test && class_of(code) == MPI_ERR_IN_STATUS;
  for (std::size_t index = 0; index < batch.size(); ++index) {
    MPI_Status& status = raw.data()[index];
    MPI_Request* home = batch.home(index);
    if (retest && is_active(home)) test_again(home, status);
    // Open MPI 4 returns success for a failed persistent request, and tells only in its status.
    const bool meaningful = code != MPI_SUCCESS || *home != MPI_REQUEST_NULL;
    if (meaningful && !pending(status)) {
      outcome.completed(index, {status, status.MPI_ERROR});
    } else if (code == MPI_SUCCESS || *home == MPI_REQUEST_NULL) {
      outcome.completed(index, {status, MPI_SUCCESS});
    } else if (statuses != nullptr) {
      statuses->emplace_back(status, MPI_ERR_PENDING);
    }
  }
  outcome.finish(mode == Mode::wait ? "MPI_Waitall" : "MPI_Testall");
  return true;
}

}  // namespace mpireq::detail

#endif
