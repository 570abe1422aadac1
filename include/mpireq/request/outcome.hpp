// Reads what an MPI routine over an array of requests has done, errors included.
#ifndef MPIREQ_REQUEST_OUTCOME_HPP
#define MPIREQ_REQUEST_OUTCOME_HPP

#include <array>
#include <cstddef>
#include <memory>
#include <optional>
#include <vector>

#include "batch.hpp"
#include "completions.hpp"

namespace mpireq::detail {

// Uninitialised room for MPI's outputs, off the heap when small.
template <class T>
class Scratch {
 public:
  explicit Scratch(std::size_t size) : large_(size > small_size ? new T[size] : nullptr) {}
  T* data() { return large_ ? large_.get() : small_.data(); }

 private:
  static constexpr std::size_t small_size = 64;
  std::array<T, small_size> small_;
  std::unique_ptr<T[]> large_;
};

// After an error, Open MPI frees every failed request of the array, reported or not.
inline void settle_unreported(const Batch& batch, int code, Completions& completions) {
  if (code == MPI_SUCCESS) return;
  for (std::size_t index = 0; index < batch.size(); ++index) {
    if (*batch.home(index) != MPI_REQUEST_NULL) continue;
    completions.settle(batch.home(index), {Status().native(), code});
  }
}

// For the routines that give several statuses.
class Outcome {
 public:
  Outcome(const Batch& batch, int code, std::vector<Status>* statuses)
      : batch_(batch), code_(code), statuses_(statuses) {}

  void completed(std::size_t index, const Status& status) {
    if (status.error() != MPI_SUCCESS && !failed_) {
      failed_ = index;
      code_ = status.error();
    }
    completions_.settle(batch_.home(index), status);
    if (statuses_ != nullptr) statuses_->push_back(status);
  }

  void finish(const char* routine) {
    settle_unreported(batch_, code_, completions_);
    completions_.finish(code_, routine, failed_);
  }

 private:
  const Batch& batch_;
  int code_;  // the call's, then that of the first request that failed
  std::optional<std::size_t> failed_;
  std::vector<Status>* statuses_;
  Completions completions_;
};

}  // namespace mpireq::detail

#endif
