// Remembers a rank's collective calls in bounded memory: for each communicator the latest runs of
// like calls and sums over all before them, and for each site the first uses of its arguments.
//
// MPI forbids two threads to call collectives on one communicator at once, so a log has one writer.
#pragma once

#include <vector>

#include "interpose/runtime/likely.hpp"
#include "interpose/track/objects.hpp"

namespace mpireq::track {

// A site's latest call.
struct CollectiveSite {
  // What `arguments` was worked out from.
  struct Key {
    std::uint64_t communicator = 0, generation = UINT64_MAX;
    std::int64_t send_count = 0, receive_count = 0;
    std::uint64_t send_type = 0, receive_type = 0, op = 0;
    int root = 0, buffers = 0;  // which of them are null, MPI_IN_PLACE or the same
    bool operator==(const Key&) const = default;
  };

  Key key;
  std::uint64_t checksum = 0;
  state::CollectiveArguments arguments{};
  std::array<std::uint64_t, 8> first_uses{};  // their checksums
  std::size_t first_use_count = 0;
};

class CollectiveLog {
 public:
  // Null if the communicator's calls cannot be compared with those of other ranks.
  static CollectiveLog* of(Communicator& communicator) {
    if (unlikely(communicator.order_unknown)) return nullptr;
    return likely(communicator.log) ? communicator.log : open(communicator);
  }

  // The log is kept for a while. Then only its sums are, in the totals of its group.
  static void close(Communicator& freed);

  void add(CollectiveSite& site) {
    ++next_;
    if (site.checksum == newest_arguments_) {
      newest_->length += state::CollectiveRun::one_call;
    } else {
      start_run(site);
    }
  }
  void take_back_latest();

  std::uint64_t next_sequence() const { return next_; }
  int position() const { return place_.position; }

  // The ranks of its neighbours, once a call has needed them.
  std::vector<int> sources, destinations;

 private:
  static constexpr std::size_t most_runs = 16;

  static CollectiveLog* open(Communicator& communicator);
  void start_run(CollectiveSite& site);
  void end_run();
  void note_first_use(CollectiveSite& site);
  void retire();

  std::uint64_t next_ = 1;
  std::uint64_t newest_arguments_ = 0;  // their checksum
  state::CollectiveRun* newest_ = nullptr;
  state::CollectiveRun* first_use_ = nullptr;  // of the newest run
  state::CollectiveRun* runs_ = nullptr;
  std::size_t run_count_ = 0;
  state::CollectivePlace place_{};
};

// 1 in one group of an intercommunicator, else 0.
int side_of(const Communicator& communicator);

}  // namespace mpireq::track
