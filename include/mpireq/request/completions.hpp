// The bookkeeping that follows a wait or a test.
#ifndef MPIREQ_REQUEST_COMPLETIONS_HPP
#define MPIREQ_REQUEST_COMPLETIONS_HPP

#include <exception>
#include <utility>
#include <vector>

#include "records.hpp"

namespace mpireq::detail {

// Every request is settled before any callback runs. So a callback sees a consistent state, and may
// throw, or resize the very container that was waited on.
class Completions {
 public:
  // For a request that MPI has reported or nulled. After an error MPI libraries differ on which
  // they free, so the handle decides, except for a persistent request, which keeps its handle.
  void settle(const MPI_Request* home, const Status& status) {
    if (*home == MPI_REQUEST_NULL) {
      if (auto node = records.take(home)) {
        Record& record = node.mapped();
        if (record.active) due_.push_back({std::move(record.attachments), status});
        records.set_active(record, false);
      }
      return;
    }
    records.visit(home, [&](Record& record) {
      if (!record.persistent || !record.active) return;
      records.set_active(record, false);
      if (!record.attachments.empty()) due_.push_back({record.attachments, status});
    });
  }

  // Runs every callback, then throws MPI's error, or else the first exception of a callback.
  void finish(int code, const char* routine, std::optional<std::size_t> index = std::nullopt) {
    if (code == MPI_SUCCESS && due_.empty()) return;
    const std::exception_ptr thrown = run_callbacks();
    check(code, routine, index);
    if (thrown) std::rethrow_exception(thrown);
  }

 private:
  struct Due {
    Attachments attachments;
    Status status;
  };

  std::exception_ptr run_callbacks() {
    std::exception_ptr first;
    for (const Due& due : due_) {
      for (const auto& attachment : due.attachments) {
        try {
          attachment->completed(due.status);
        } catch (...) {
          if (!first) first = std::current_exception();
        }
      }
    }
    return first;
  }

  std::vector<Due> due_;
};

enum class Mode { wait, test };

inline bool complete_one(Mode mode, MPI_Request* home, Status* status) {
  MPI_Status raw = Status().native();
  int done = mode == Mode::wait ? 1 : 0;
  const int code = mode == Mode::wait ? MPI_Wait(home, &raw) : MPI_Test(home, &done, &raw);
  Completions completions;
  if (done != 0 || *home == MPI_REQUEST_NULL) {
    completions.settle(home, {raw, code});
    if (status != nullptr) *status = {raw, code};
  }
  completions.finish(code, mode == Mode::wait ? "MPI_Wait" : "MPI_Test");
  return done != 0;
}

}  // namespace mpireq::detail

#endif
