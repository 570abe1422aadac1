#include "interpose/mpi/translation.hpp"

#include "interpose/mpi/subscribers.hpp"

namespace mpireq::mpi {

Translation::Translation(track::Call& call, const Requests& arguments)
    : call_(call), given_(arguments.handles), handles_(given_) {
  static constinit thread_local std::uint64_t arrays_seen = 0;
  const std::size_t size = arguments.size();
  guarded([&] {
    if (size == 0 || track::gave_up) return;
    slots_ = slot_storage_.make(size);
    MPI_Request* copies = handle_storage_.make(size);
    const std::uint64_t serial =
        size > 1 ? runtime::hash(&call, ++arrays_seen, call.thread->id.get()) | 1 : 0;
    for (std::size_t index = 0; index < size; ++index) {
      slots_[index] = look_up(index, serial);
      copies[index] = slots_[index].passed;
      any_fault_ |= slots_[index].fault != Fault::none;
    }
    handles_ = copies;
    size_ = size;
  });
  if (size_ == 0) remove_tokens({given_, size});
  if (call.outputs.handles == given_) call.outputs.handles = handles_;
}

Translation::~Translation() {
  if (call_.outputs.handles == handles_) call_.outputs.handles = given_;
  for (std::size_t index = 0; any_fault_ && index < size_; ++index) {
    if (slots_[index].fault == Fault::stale && handles_[index] != MPI_REQUEST_NULL) {
      real.Request_free(&handles_[index]);
    }
  }
}

Translation::Slot Translation::look_up(std::size_t index, std::uint64_t serial) {
  const Routine& routine = call_.routine();
  MPI_Request value = given_[index];
  call_.prefetch_after(index, 2);
  track::Details* details = call_.awaited_details(index);
  if (!details) {
    Token* token = value == MPI_REQUEST_NULL ? nullptr : find_token(handle_bits(value));
    if (!token) return {value};
    const Slot freed_early{token->own};
    if (routine.action == Action::mark_complete && token->own != MPI_REQUEST_NULL) {
      recycle(*token);
      return freed_early;
    }
    // Without the tool, MPI may well have taken a stale handle for that of a complete request.
    return {new_complete_request(), Fault::stale};
  }
  if (const track::Details* next = call_.awaited_details(index + 3))
    __builtin_prefetch(next->token);
  if (details->token) value = details->token->own;
  if (serial == 0) return {value, Fault::none, details->token};
  const bool repeated = details->seen_in == serial;
  details->seen_in = serial;
  if (!repeated) return {value, Fault::none, details->token};
  // To look at a request twice, or to wait twice for a persistent one, harms nothing.
  const bool would_end_twice = routine.is(trait::completes) && !details->creator->persistent();
  if (would_end_twice || routine.action == Action::start) {
    publish(event::RepeatedHandle{call_.site_stats(), *call_.awaited_request(index), index});
  }
  return {would_end_twice ? MPI_REQUEST_NULL : value, Fault::repeated};
}

void Translation::write_back() {
  for (std::size_t index = 0; index < size_; ++index) {
    Slot& slot = slots_[index];
    MPI_Request now = handles_[index];
    if (std::exchange(slot.passed, now) == now || slot.fault == Fault::repeated) continue;
    if (now != MPI_REQUEST_NULL && slot.token) {
      slot.token->own = now;  // MPI_Start may replace it
      continue;
    }
    for (std::size_t later = index + 1; any_fault_ && later < size_; ++later) {
      if (slots_[later].fault == Fault::repeated && given_[later] == given_[index])
        given_[later] = now;
    }
    given_[index] = now;
  }
}

}  // namespace mpireq::mpi
