// What each thread waits for, and how much the states can tell of each such thing.
#pragma once

#include <cstdint>
#include <vector>

#include "report/analyse/hang/communicator_progress.hpp"
#include "report/analyse/hang/postings.hpp"

namespace mpireq::analyse {

// A thread that has stood for less is only passing through.
inline constexpr std::uint64_t noticeable_ns = 500'000'000;

enum class CompletionState : std::uint8_t {
  open,        // it may complete with no further call by anybody, or too little is known
  maybe_done,  // likely complete inside MPI; if not, it needs its helpers
  unanswered,  // nothing answers it, though it may be complete inside MPI
  impossible,  // it is surely not complete, and needs its helpers
};

// The ranks that could bring an operation on.
struct Helpers {
  std::int64_t rank = format::any;  // this one, or else members of the communicator
  const CommunicatorProgress* progress = nullptr;
  std::uint64_t sequence = 0;  // if not 0, the members that have not entered this collective
  bool needs_all = false;      // of those; otherwise any member may be enough
};

struct Need {
  CompletionState completion = CompletionState::open;
  Helpers helpers;
  format::Index site = 0;                        // that posted it, in the rank's report
  const format::Envelope* envelope = nullptr;    // null for a generalized request
  const format::LiveRequest* request = nullptr;  // null for the call's own operation
};

struct Wait {
  const Rank* rank = nullptr;
  const format::Thread* thread = nullptr;
  std::vector<Need> needs;  // less those that are known to be complete

  bool is_noticeable() const { return thread->idle_ns >= noticeable_ns; }
  bool is_polling() const { return thread->state == "polling"; }
  // The needs that most likely hold it up.
  std::vector<const Need*> blocking_needs() const;
};

// All that is known of a job that has not finished.
struct JobSnapshot {
  explicit JobSnapshot(const Job& whole);

  const Job& job;
  Postings postings;
  CommunicatorTable communicators;
  std::vector<std::vector<Wait>> waits;  // by world rank: its threads that are in MPI or polling
};

// It has finalized, or only waits in MPI_Finalize: it will answer nobody.
inline bool has_left(const Rank& rank) { return rank.finalized() || rank.report.finalizing; }

}  // namespace mpireq::analyse
