// The exception that the C++ headers throw.
#ifndef MPIREQ_ERROR_HPP
#define MPIREQ_ERROR_HPP

#include <mpi.h>

#include <cstddef>
#include <optional>
#include <stdexcept>
#include <string>

namespace mpireq {
namespace detail {

inline int class_of(int code) noexcept {
  int result = MPI_SUCCESS;
  if (code != MPI_SUCCESS) MPI_Error_class(code, &result);
  return result;
}

}  // namespace detail

// An error code that MPI returned, or a misuse that was refused before it reached MPI.
class Error : public std::runtime_error {
 public:
  Error(int code, const std::string& message, std::optional<std::size_t> index = std::nullopt)
      : std::runtime_error(message), code_(code), index_(index) {}

  [[nodiscard]] int code() const noexcept { return code_; }

  // MPI_ERR_TRUNCATE and so on. Codes differ between MPI libraries; classes do not.
  [[nodiscard]] int error_class() const noexcept { return detail::class_of(code_); }

  // Which request of a range failed, if MPI said so.
  [[nodiscard]] std::optional<std::size_t> index() const noexcept { return index_; }

 private:
  int code_;
  std::optional<std::size_t> index_;
};

namespace detail {

[[noreturn]] inline void fail(int code, const char* routine, std::optional<std::size_t> index) {
  std::string text(MPI_MAX_ERROR_STRING, '\0');
  int length = 0;
  MPI_Error_string(code, text.data(), &length);
  text.resize(static_cast<std::size_t>(length));
  throw Error(code, std::string(routine) + " failed: " + text, index);
}

inline void check(int code, const char* routine, std::optional<std::size_t> index = std::nullopt) {
  if (code != MPI_SUCCESS) fail(code, routine, index);
}

inline bool finalized() noexcept {
  int flag = 0;
  MPI_Finalized(&flag);
  return flag != 0;
}

}  // namespace detail
}  // namespace mpireq

#endif
