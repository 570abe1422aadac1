#include "interpose/mpi/invocation.hpp"
#include "interpose/mpi/subscribers.hpp"

namespace mpireq::mpi {
namespace {

using track::current_call;

// Most calls are like an earlier one from the same line and thread. One word remembers that such a
// call was correct: its key, with the number of ranks that it could name in the lowest bits.
constexpr std::uint64_t rank_bits = (1 << 24) - 1;
constinit std::array<std::atomic<std::uint64_t>, 1024> correct_calls{};

std::atomic<std::uint64_t>& entry_of(std::uint64_t key) { return correct_calls[key >> 54]; }

void remember(std::uint64_t key, int ranks) {
  if (key == 0) return;
  entry_of(key).store(key - rank_bits + std::min<std::uint64_t>(ranks, rank_bits),
                      std::memory_order_relaxed);
}

}  // namespace

void WrappedCall::enter(const Signature& signature, const std::uint64_t* words,
                        track::Caller caller, ArgumentClass arguments) {
  signature_ = &signature;
  words_ = words;
  const track::ThreadState* thread = track::this_thread_state;
  is_outermost_ = !current_call.routine && !(thread && thread->first_call->under_way());
  was_outer_ = std::exchange(is_innermost, is_outermost_);
  if (signature.changes_handles) given_ = before_handles_change(invocation());
  if (!is_outermost_) return;
  current_call.routine = &signature.routine;
  current_call.caller = caller;
  if (arguments.hash == 0) return check(0);
  const std::uint64_t key =
      runtime::hash(arguments.hash + mix(&signature, caller.return_address, &current_call,
                                         track::object_generation.get())) |
      rank_bits;
  const std::uint64_t entry = entry_of(key).load(std::memory_order_relaxed);
  if ((entry | rank_bits) != key || arguments.highest_rank >= static_cast<int>(entry & rank_bits))
    check(key);
}

[[gnu::noinline]] void WrappedCall::check(std::uint64_t key) {
  Invocation call = invocation();
  guarded([&] {
    if (current_routing == Routed::closed && !call.routine.is(trait::anytime)) {
      key_without_mpi_ = key;
      return publish(event::CalledWithoutMpi{call});
    }
    if (current_routing != Routed::everything) return;
    if (!call.routine.is(trait::unchecked)) {
      call.resolve();
      publish(event::Calling{call});
    }
    if (current_call.misuse || !call.repeatable) return;
    remember(key,
             call.object ? std::min(call.object->local.size, call.object->peers().size) : INT_MAX);
  });
}

void WrappedCall::take_result(int result) const {
  if (current_routing != Routed::everything) return;
  guarded([&] {
    if (result == MPI_SUCCESS) return handles_returned(invocation(), given_);
    if (!is_outermost_ || !current_call.misuse || !signature_->routine.is(trait::local)) return;
    int error_class = result;
    direct.Error_class(result, &error_class);
    publish(event::LocalCallFailed{error_class, false});
  });
}

void WrappedCall::leave() const {
  is_innermost = was_outer_;
  if (!is_outermost_) return;
  if (current_call.misuse && current_call.misuse->check == "not-initialized"_check) {
    guarded([] { publish(event::ReturnedWithoutMpi{}); });
    remember(key_without_mpi_, INT_MAX);
  } else if (current_call.misuse) {
    track::handles_changed();  // so that the next such call takes no fast path
  }
  if (!has_returned_) return abandon_current_call();
  current_call.misuse = nullptr;
  current_call.routine = nullptr;
}

void abandon_current_call() {
  state::Finding* misuse = std::exchange(current_call, {}).misuse;
  if (misuse && misuse->check == "bad-argument"_check) --misuse->count.atomic();
}

}  // namespace mpireq::mpi
