// How an operation ended.
#ifndef MPIREQ_REQUEST_STATUS_HPP
#define MPIREQ_REQUEST_STATUS_HPP

#include <mpi.h>

#include <cstddef>
#include <optional>

#include "../error.hpp"

namespace mpireq {

class Status {
 public:
  // MPI's empty status, which a null or inactive request gives.
  Status() noexcept {
    status_.MPI_SOURCE = MPI_ANY_SOURCE;
    status_.MPI_TAG = MPI_ANY_TAG;
    status_.MPI_ERROR = MPI_SUCCESS;
  }

  // The error comes separately because most MPI routines leave that field unset.
  Status(const MPI_Status& status, int error) noexcept : status_(status) {
    status_.MPI_ERROR = error;
  }

  [[nodiscard]] int source() const noexcept { return status_.MPI_SOURCE; }
  [[nodiscard]] int tag() const noexcept { return status_.MPI_TAG; }
  [[nodiscard]] int error() const noexcept { return status_.MPI_ERROR; }
  [[nodiscard]] const MPI_Status& native() const noexcept { return status_; }

  [[nodiscard]] bool cancelled() const {
    int flag = 0;
    detail::check(MPI_Test_cancelled(&status_, &flag), "MPI_Test_cancelled");
    return flag != 0;
  }

  // How many elements arrived; nothing if that is not a whole number.
  [[nodiscard]] std::optional<std::size_t> count(MPI_Datatype datatype) const {
#if MPI_VERSION >= 4
    MPI_Count result = 0;
    detail::check(MPI_Get_count_c(&status_, datatype, &result), "MPI_Get_count_c");
#else
    int result = 0;
    detail::check(MPI_Get_count(&status_, datatype, &result), "MPI_Get_count");
#endif
    if (result == MPI_UNDEFINED) return std::nullopt;
    return static_cast<std::size_t>(result);
  }

 private:
  MPI_Status status_{};
};

}  // namespace mpireq

#endif
