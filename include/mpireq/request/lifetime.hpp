// Moving a request, and ending its life.
#ifndef MPIREQ_REQUEST_LIFETIME_HPP
#define MPIREQ_REQUEST_LIFETIME_HPP

#include <cstdio>
#include <exception>
#include <utility>

#include "completions.hpp"

namespace mpireq::detail {

inline void relocate(MPI_Request* from, MPI_Request* to) noexcept {
  *to = std::exchange(*from, MPI_REQUEST_NULL);
  if (*to != MPI_REQUEST_NULL) records.move(from, to);
}

// Gives up a handle without telling MPI.
inline MPI_Request forget(MPI_Request* home) noexcept {
  auto node = records.take(home);
  if (node) records.set_active(node.mapped(), false);
  return std::exchange(*home, MPI_REQUEST_NULL);
}

inline void warn(const char* message, const char* cause = "") noexcept {
  static_cast<void>(std::fprintf(stderr, "mpireq: %s%s\n", message, cause));
}

inline void wait_without_throwing(MPI_Request* home) noexcept {
  try {
    if (std::uncaught_exceptions() > 0) {
      if (complete_one(Mode::test, home, nullptr)) return;
      // The exception may have skipped what would complete the request. Explain the hang.
      warn("an exception is destroying an active request; waiting for it to complete");
    }
    complete_one(Mode::wait, home, nullptr);
  } catch (const std::exception& error) {
    warn("while an active request was destroyed: ", error.what());
  } catch (...) {
    warn("while an active request was destroyed: ", "its callback threw");
  }
}

// Waits for the request if it is active, and frees it.
inline void dispose(MPI_Request* home) noexcept {
  if (finalized()) {
    if (is_active(home)) warn("a request was still active at MPI_Finalize; wait for it earlier");
  } else {
    if (is_active(home)) wait_without_throwing(home);
    if (*home != MPI_REQUEST_NULL) MPI_Request_free(home);
  }
  forget(home);
}

// The old request is moved out first, since its callback may assign to the object that held it.
inline void replace(MPI_Request* home, MPI_Request* with) noexcept {
  MPI_Request old = MPI_REQUEST_NULL;
  relocate(home, &old);
  relocate(with, home);
  if (old != MPI_REQUEST_NULL) dispose(&old);
}

}  // namespace mpireq::detail

#endif
