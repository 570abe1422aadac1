// Completing one or some requests of a batch, the same way on every MPI.
#ifndef MPIREQ_REQUEST_COMPLETE_SOME_HPP
#define MPIREQ_REQUEST_COMPLETE_SOME_HPP

#include <cstddef>
#include <optional>
#include <vector>

#include "outcome.hpp"

namespace mpireq::detail {

// MPICH's any and some routines take a started persistent request with MPI_PROC_NULL for inactive.
// Those known to be such are completed without asking them; the rest once MPI says none is active.
enum class Among { peerless, all };

inline std::optional<std::size_t> next_started(const Batch& batch, Among among,
                                               std::size_t from = 0) {
  if (!batch.may_persist()) return std::nullopt;
  if (among == Among::peerless && !records.any_active_peerless()) return std::nullopt;
  for (std::size_t index = from; index < batch.size(); ++index) {
    bool started = false;
    records.visit(batch.home(index), [&](const Record& record) {
      started = record.persistent && record.active && (record.peerless || among == Among::all);
    });
    if (started) return index;
  }
  return std::nullopt;
}

inline std::optional<std::size_t> complete_any(Mode mode, Batch& batch, Status* status) {
  if (batch.size() == 0) return std::nullopt;
  auto index = next_started(batch, Among::peerless);
  if (!index) {
    MPI_Status raw = Status().native();
    int found = MPI_UNDEFINED;
    int done = 1;
    const int code = batch.call([&](int count, MPI_Request* handles) {
      return mode == Mode::wait ? MPI_Waitany(count, handles, &found, &raw)
                                : MPI_Testany(count, handles, &found, &done, &raw);
    });
    Completions completions;
    if (found >= 0) {
      index = static_cast<std::size_t>(found);
      completions.settle(batch.home(*index), {raw, code});
      if (status != nullptr) *status = {raw, code};
    }
    settle_unreported(batch, code, completions);
    completions.finish(code, mode == Mode::wait ? "MPI_Waitany" : "MPI_Testany", index);
    if (index || done == 0) return index;
    index = next_started(batch, Among::all);
  }
  if (index) complete_one(Mode::wait, batch.home(*index), status);
  return index;
}

inline std::vector<std::size_t> complete_some(Mode mode, Batch& batch,
                                              std::vector<Status>* statuses) {
  std::vector<std::size_t> indices;
  if (statuses != nullptr) statuses->clear();
  if (batch.size() == 0) return indices;
  if (next_started(batch, Among::peerless)) mode = Mode::test;  // one is complete: do not block
  Scratch<int> found(batch.size());
  Scratch<MPI_Status> raw(batch.size());
  int done = 0;
  const int code = batch.call([&](int count, MPI_Request* handles) {
    return mode == Mode::wait ? MPI_Waitsome(count, handles, &done, found.data(), raw.data())
                              : MPI_Testsome(count, handles, &done, found.data(), raw.data());
  });
  Outcome outcome(batch, code, statuses);
  const bool in_status = class_of(code) == MPI_ERR_IN_STATUS;
  for (int at = 0; at < done; ++at) {
    const MPI_Status& status = raw.data()[at];
    indices.push_back(static_cast<std::size_t>(found.data()[at]));
    outcome.completed(indices.back(), {status, in_status ? status.MPI_ERROR : code});
  }
  const Among among = done == MPI_UNDEFINED ? Among::all : Among::peerless;
  for (auto index = next_started(batch, among); index && code == MPI_SUCCESS;
       index = next_started(batch, among, *index + 1)) {
    MPI_Wait(batch.home(*index), raw.data());  // with no peer, it can neither block nor fail
    indices.push_back(*index);
    outcome.completed(*index, {*raw.data(), MPI_SUCCESS});
  }
  outcome.finish(mode == Mode::wait ? "MPI_Waitsome" : "MPI_Testsome");
  return indices;
}

}  // namespace mpireq::detail

#endif
