// The significant arguments of a collective, in terms that are the same on every rank.
//
// In most collectives all blocks have one signature, which goes into `agreed`. The others are
// `pairwise`: each block counts towards the balance, for its sender and against its receiver.
#include "interpose/mpi/collective_recorder.hpp"
#include "interpose/mpi/invocation.hpp"
#include "interpose/mpi/neighbours.hpp"
#include "interpose/mpi/type_contents.hpp"
#include "interpose/track/arena.hpp"

namespace mpireq::mpi {
namespace {

// Reads the blocks of one side, and adds them up in `data`.
class BlockReader {
 public:
  struct Block {
    std::uint64_t count = 0, bytes = 0, signature = 0;
  };

  BlockReader(const Side& side, state::CollectiveData& data) : side_(side), data_(data) {
    data.significant = 1;
  }

  // The datatype of an empty block is not looked at.
  Block elements(std::int64_t count, MPI_Datatype type) {
    if (count <= 0) return {};
    if (type != type_) {
      hash_ = signature_hash_of(type);
      data_.basic_type = !type_ || data_.basic_type == hash_.basic_type ? hash_.basic_type : 0;
      type_ = type;
      const state::Datatype* known = side_.types ? nullptr : datatype_of(type);
      data_.datatype = known ? known->serial : 0;
      data_.matches |= hash_.matches;
    }
    const auto length = static_cast<std::uint64_t>(count);
    return {length, length * hash_.bytes, hash_.value(length)};
  }

  Block only_block(std::int64_t count) {
    const Block block = elements(count, side_.type);
    data_.count = block.count;
    data_.bytes = block.bytes;
    data_.signature = block.signature;
    return block;
  }

  // Once for each, in their order.
  Block next_block(bool is_used = true) {
    if (side_.counts.width == 0) {
      if (!only_ && is_used) only_ = only_block(side_.count);
      return is_used ? *only_ : Block{};
    }
    const int index = data_.blocks++;
    if (!is_used || !side_.counts.data) return {};
    const Block block =
        elements(side_.counts[index], side_.types ? side_.types[index] : side_.type);
    const std::uint64_t count = side_.types ? block.bytes : block.count;
    data_.count += count;
    data_.bytes += block.bytes;
    data_.signature += block.signature * state::sender_weight(index);
    if (index < std::ssize(data_.counts)) {
      data_.counts[index] = count <= INT32_MAX ? static_cast<std::int32_t>(count) : -1;
    }
    return block;
  }

 private:
  const Side& side_;
  state::CollectiveData& data_;
  std::optional<MPI_Datatype> type_;
  track::SignatureHash hash_;
  std::optional<Block> only_;
};

void ask_neighbours(MPI_Comm handle, const track::Communicator& communicator,
                    track::CollectiveLog& log) {
  if (!log.sources.empty() || !log.destinations.empty()) return;
  Neighbours all = neighbours_in(handle, communicator);
  log.sources = std::move(all.sources);
  log.destinations = std::move(all.destinations);
}

class CollectiveDescriber {
 public:
  CollectiveDescriber(const Routine& routine, const Collective& call,
                      const track::Communicator& communicator, track::CollectiveLog& log)
      : action_(routine.action),
        call_(call),
        communicator_(communicator),
        log_(log),
        across_(communicator.remote.size > 0) {}

  state::CollectiveArguments describe() && {
    const bool has_counts = call_.send.counts.width + call_.receive.counts.width != 0;
    const bool uniform = action_ == Action::barrier || action_ == Action::allreduce ||
                         action_ == Action::scan || action_ == Action::reduce_scatter;
    result_.across = across_;
    result_.pairwise = !uniform && (across_ || has_counts || has_neighbours());
    result_.root = root_position();
    if (action_ != Action::barrier && call_.root != MPI_PROC_NULL) {
      result_.pairwise ? read_pairs() : read_uniform();
    }
    const auto& [send, receive] = std::tie(result_.send, result_.receive);
    if (call_.op != MPI_Op{} && send.bytes + receive.bytes > 0 && !(across_ && is_root())) {
      const char* name = constant_name(Role::op, handle_bits(call_.op));
      track::assign(result_.setting, name ? name : "a user-defined operation");
    }
    result_.inexact = (send.matches | receive.matches) != 0;
    const std::uint64_t signature = send.significant ? send.signature : receive.signature;
    // On an intercommunicator, some members know neither the root nor the operation.
    if (!(across_ && call_.root)) {
      result_.agreed = runtime::hash(result_.root, std::string_view(result_.setting.data()),
                                     result_.pairwise ? 0 : signature);
    }
    return result_;
  }

 private:
  bool has_neighbours() const { return action_ >= Action::neighbor_allgather; }
  bool is_root() const { return call_.is_root(communicator_.rank, across_); }
  bool is_significant(const Side& side) const {
    return call_.is_significant(side, communicator_.rank, across_);
  }
  int position_of(int peer) const { return 2 * peer + (across_ && log_.position() % 2 == 0); }

  std::int32_t root_position() const {
    if (!call_.root) return state::absent;
    if (is_root()) return log_.position();
    const bool is_rank = *call_.root >= 0 && *call_.root < communicator_.peers().size;
    return is_rank ? position_of(*call_.root) : format::proc_null;
  }

  void read_uniform() {
    if (action_ == Action::reduce_scatter) return read_scattered_reduction();
    const bool one_buffer = action_ == Action::broadcast || action_ >= Action::reduce;
    if (one_buffer || is_significant(call_.send)) {
      BlockReader(call_.send, result_.send).next_block();
    }
    if (one_buffer || !is_significant(call_.receive)) return;
    BlockReader(call_.receive, result_.receive).next_block();
    if (result_.send.significant) {
      result_.balance = result_.send.signature - result_.receive.signature;
    }
  }

  // The groups of an intercommunicator share only the length of the whole vector.
  void read_scattered_reduction() {
    const Side& side = call_.receive;
    const int blocks = communicator_.local.size;
    BlockReader reader(side, result_.receive);
    if (!across_) {
      for (int block = 0; block < (side.counts.width == 0 ? 1 : blocks); ++block) {
        reader.next_block();
      }
      return;
    }
    std::int64_t total = side.counts.width == 0 ? side.count * blocks : 0;
    for (int block = 0; side.counts.data && block < blocks; ++block) total += side.counts[block];
    reader.only_block(total);
  }

  void read_pairs() {
    if (has_neighbours()) {
      ask_neighbours(call_.communicator, communicator_, log_);
      const auto with = [&](const Side& side, bool sends, const std::vector<int>& peers) {
        exchange(side, sends, static_cast<int>(peers.size()), [&](int at) { return peers[at]; });
      };
      with(call_.send, true, log_.destinations);
      return with(call_.receive, false, log_.sources);
    }
    if (call_.root) return read_rooted_pairs();
    const int peers = communicator_.peers().size;
    Side send = is_significant(call_.send) ? call_.send : call_.receive;
    if (action_ == Action::allgather && send.counts.data) {  // in place
      send.count = std::exchange(send.counts, {})[communicator_.rank];
    }
    exchange(send, true, peers, std::identity());
    exchange(call_.receive, false, peers, std::identity());
  }

  void read_rooted_pairs() {
    const bool root_sends = action_ == Action::broadcast || action_ == Action::scatter;
    const Side& of_root = root_sends ? call_.send : call_.receive;
    const Side& of_member = root_sends ? call_.receive : call_.send;
    const bool is_member = !is_root() || (!across_ && is_significant(of_member));
    if (is_member) exchange(of_member, !root_sends, 1, [&](int) { return *call_.root; });
    if (!is_root()) return;
    const int in_place = across_ || is_member ? -1 : communicator_.rank;
    exchange(of_root, root_sends, communicator_.peers().size,
             [&](int peer) { return peer == in_place ? -1 : peer; });
  }

  // A block whose peer is negative is not used.
  void exchange(const Side& side, bool sends, int blocks, auto peer_of) {
    BlockReader reader(side, sends ? result_.send : result_.receive);
    const int own = log_.position();
    const std::uint64_t own_weight =
        sends ? state::sender_weight(own) : 0 - state::receiver_weight(own);
    for (int index = 0; index < blocks; ++index) {
      const int peer = peer_of(index);
      const BlockReader::Block block = reader.next_block(peer >= 0);
      if (block.bytes == 0) continue;
      const int other = position_of(peer);
      const std::uint64_t weight =
          own_weight * (sends ? state::receiver_weight(other) : state::sender_weight(other));
      result_.balance += weight * block.signature;
      result_.size_balance += weight * block.bytes;
      result_.excess += sends ? block.bytes : 0 - block.bytes;
    }
  }

  Action action_;
  const Collective& call_;
  const track::Communicator& communicator_;
  track::CollectiveLog& log_;
  bool across_;
  state::CollectiveArguments result_{};
};

}  // namespace

state::CollectiveArguments describe_collective(const Routine& routine, const Collective& call,
                                               const track::Communicator& communicator,
                                               track::CollectiveLog& log) {
  return CollectiveDescriber(routine, call, communicator, log).describe();
}

}  // namespace mpireq::mpi
