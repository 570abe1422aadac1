// The life of an operation's Details, and the events that tell of it.

#include "interpose/mpi/completed.hpp"
#include "interpose/mpi/reported.hpp"
#include "interpose/mpi/subscribers.hpp"
#include "interpose/mpi/translation.hpp"

namespace mpireq::mpi {
namespace {

using event::Ending;
using track::Details;

constinit runtime::Mutex spare_mutex;
Details* spare_details = nullptr;

Details& new_details(const track::SiteStats& creator) {
  Details* details = nullptr;
  if (const std::lock_guard lock(spare_mutex); spare_details) {
    details = std::exchange(spare_details, spare_details->next_spare);
    for (std::size_t at = 0; at < sizeof(Subscribers::Details); at += 64) {
      __builtin_prefetch(reinterpret_cast<const void*>(runtime::bits(spare_details) + at));
    }
  }
  if (!details) details = new Subscribers::Details;
  *details = {&creator.routine(), &creator.where(), creator.last[0]};
  return *details;
}

[[gnu::flatten, gnu::noinline]] void end(const track::Call& call, Details* details, Ending ending) {
  if (!details || !details->active) return;
  details->active = false;
  Subscribers::deliver_to_each(event::Ended{call, *details, ending});
}

void end_all(const track::Call& call, Ending ending) {
  for (std::size_t index = 0; index < call.awaited_count; ++index) {
    call.prefetch_after(index);
    end(call, call.awaited_details(index), ending);
  }
}

void before_passing(const track::Call& call, const Requests& arguments) {
  Subscribers::deliver_to_each(event::EnteringMpi{call});
  const Action action = call.routine().action;
  for (std::size_t index = 0; action != Action::none && index < call.awaited_count; ++index) {
    Details* details = call.awaited_details(index);
    if (!details) continue;
    if (action == Action::mark_complete) details->marked_complete = true;
    if (action != Action::start || !details->creator->persistent()) continue;
    end(call, details, Ending::unknown);
    details->active = true;
    publish(event::Starting{call, *details});
  }
  Subscribers::deliver_to_each(event::Passing<Requests>{call, arguments});
}

// After a cancel, or a request's being marked complete, another thread may have ended it already.
void after_passing(const track::Call& call, const Requests& arguments, int result) {
  const Routine& routine = call.routine();
  if (result == MPI_SUCCESS) {
    if (routine.action == Action::none) {
      each_reported(call, arguments, [&](std::size_t index, const MPI_Status* /*status*/) {
        end(call, call.awaited_details(index), Ending::completed);
      });
    }
    if (routine.action == Action::free) end_all(call, Ending::freed);
    Subscribers::deliver_to_each(event::Passed<Requests>{call, arguments});
  } else if (routine.is(trait::completes) || routine.action == Action::start ||
             routine.action == Action::ask_complete) {
    // The libraries disagree on what is still active after an error, and doubt gives no finding.
    end_all(call, Ending::unknown);
  }
  Subscribers::deliver_to_each(event::LeavingMpi{call});
}

// Returns forward(). Runs left() if an exception leaves it, or before a longjmp. The jump may as
// well stay within an error handler, so the call must still be able to go on.
int call_unless_left(track::Call& call, auto forward, auto left) {
  const runtime::FunctionRef<void> before_jump(left);
  call.before_jump = &before_jump;
  const int result = call_or(forward, [&] {
    if (std::exchange(call.before_jump, nullptr)) left();
  });
  call.before_jump = nullptr;
  return result;
}

}  // namespace

[[gnu::flatten, gnu::noinline]] void discard(const track::Call& call, Details& details) {
  end(call, &details, Ending::unknown);
  Subscribers::deliver_to_each(event::Discarded{details});
  if (details.token) withdraw_token(call, details);
  const std::lock_guard lock(spare_mutex);
  details.next_spare = std::exchange(spare_details, &details);
}

template <class Arguments>
int post_with_events(track::Call& call, const Arguments& arguments, Forward forward,
                     Details*& made) {
  Details* details = nullptr;
  guarded([&] {
    if (track::gave_up) return;
    Subscribers::deliver_to_each(event::EnteringMpi{call});
    details = &new_details(call.site_stats());
    Subscribers::deliver_to_each(event::Posting<Arguments>{call, *details, arguments});
  });
  if (!details || track::gave_up) return forward();
  const auto listening = [&] {
    return call_unless_left(call, forward, [&] { publish(event::Abandoned{*details}); });
  };
  const int result = call_or(listening, [&] { discard(call, *details); });
  guarded([&] {
    Subscribers::deliver_to_each(event::Posted<Arguments>{call, *details, arguments, result});
    Subscribers::deliver_to_each(event::LeavingMpi{call});
    if (result != MPI_SUCCESS || call.routine().kind == 0) return discard(call, *details);
    details->active = !call.routine().persistent();
    made = details;
    if constexpr (requires { arguments.request; }) give_token(call, *details, *arguments.request);
  });
  return result;
}

template <class Arguments>
int forward_with_events(track::Call& call, const Arguments& arguments, Forward forward,
                        Details*& made) {
  return post_with_events(call, arguments, forward, made);
}

// Most calls are of messages and requests, so those get all their subscribers inlined.
[[gnu::flatten]] int forward_with_events(track::Call& call, const Message& arguments,
                                         Forward forward, Details*& made) {
  return post_with_events(call, arguments, forward, made);
}

template int forward_with_events(track::Call&, const Collective&, Forward, Details*&);
template int forward_with_events(track::Call&, const Operation&, Forward, Details*&);
template int forward_with_events(track::Call&, const Derivation&, Forward, Details*&);
template int forward_with_events(track::Call&, const Lifecycle&, Forward, Details*&);

[[gnu::flatten]] int forward_with_events(track::Call& call, const Requests& arguments,
                                         ForwardRequests forward, Details*& /*made*/) {
  guarded([&] { before_passing(call, arguments); });
  Translation translation(call, arguments);
  const auto left = [&] {
    translation.write_back();
    if (!call.routine().is(trait::completes)) return;
    end_all(call, Ending::unknown);
    completion_interrupted(call, arguments.handles);
  };
  const int result = call_unless_left(
      call, [&] { return forward(translation.handles()); }, left);
  translation.write_back();
  guarded([&] { after_passing(call, arguments, result); });
  return result;
}

}  // namespace mpireq::mpi
