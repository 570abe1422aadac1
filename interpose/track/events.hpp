// What the tracker tells its subscribers. A subscriber has a static on() for each event that it
// wants. `by` is the site of the call that the event arises in.
#pragma once

#include <span>
#include <string>
#include <string_view>

#include "interpose/track/thread_state.hpp"

namespace mpireq {

enum class Level : std::uint8_t { always, check };

template <Level least>
struct AtLevel {
  static constexpr Level level = least;
  // A subscriber may define its own, and find one in each operation's Details, by state_of(). It
  // comes as an earlier operation left it.
  struct State {};
};

// mpi/subscribers.hpp defines these.
template <class Event>
void publish(const Event& event);
template <class State>
State& state_of(track::Details& details);

namespace track {
struct Use;
}

namespace mpi {
struct Invocation;
}

namespace event {

using track::Call;
using track::Details;
using track::SiteStats;

// It may come in a signal handler.
struct Crashed {
  std::string cause;   // "SIGSEGV", "an uncaught ValueError"
  std::string detail;  // follows the cause in a sentence
  std::string_view hint;
  int signal = 0;
  std::span<const state::Frame> frames;
  bool truncated = false;
  const Call* call = nullptr;  // if the crash is inside MPI
};

// clang-format off
// Any routine, by its struct in `calls`, whose members are its parameters. A routine that has no
// handler and no subscriber is not wrapped.
template <class Routine> struct Before : Routine { track::Caller caller; };
template <class Routine> struct After : Routine { track::Caller caller; };  // it has succeeded

// For checks: the program's outermost call, with no misuse so far. `Calling` does not come for a call
// whose arguments are like those of one that was found correct.
struct Calling { mpi::Invocation& call; };
template <class Routine> struct Checking : Routine {};
struct CalledWithoutMpi { mpi::Invocation& call; };
struct ReturnedWithoutMpi {};
struct LocalCallFailed { int error_class; bool fatal; };

// At every level, for a routine with a handler, once its site is known. `Arguments` is one of
// mpi/arguments.hpp. It may be a callback's or MPI's own call, or have a misuse: see may_check().
template <class Arguments> struct Entering { SiteStats& by; const Arguments& arguments; };

// The rank. `callers` are those of exit(), and none after a return from main.
struct MpiStarted { const track::Routine& routine; track::Caller caller; };
struct ExitedEarly { std::span<const state::Frame> callers; bool by_session; };
struct CrashSurvived {};  // a handler has jumped out of abort()
struct Finalizing {};  // MPI_Finalize has run the last of the callbacks, and no session is open
struct Finalized {};  // before each writing of the final report
struct NewPeak { std::uint64_t live; };
struct Stalled { const SiteStats& by; bool polling; };  // on the watchdog's thread
struct CallFailed { const Call& call; int error_class; bool fatal; };

// Requests. `position` is in the call's array, or negative if it takes one handle.
struct UnknownHandle { const SiteStats& by; std::uint64_t handle; std::int64_t position; };
struct RepeatedHandle { const SiteStats& by; const track::Request& request; std::size_t position; };
struct RequestUsed { const SiteStats& by; track::Entry entry; bool is_null; };  // by an Action
struct RequestStarted { track::Request& request; };  // one with Details
struct PartitionsUsed { const SiteStats& by; track::Request& request; int first, last; };
// A wait or a test has reported it, but left it as it was: it failed, or was not active.
struct RequestUnchanged { const SiteStats& by; const track::Request& request; };
struct NoActiveRequest { SiteStats& by; const void* array; };

// Operations with Details. `Arguments` is one of mpi/arguments.hpp.
template <class Arguments>
struct Posting { const Call& call; Details& details; const Arguments& arguments; };
template <class Arguments>
struct Posted { const Call& call; Details& details; const Arguments& arguments; int result; };
struct Abandoned { Details& details; };  // a jump or an exception is leaving the posting call
struct Starting { const Call& call; Details& details; };
enum class Ending : std::uint8_t { completed, freed, unknown };
// Once for each post or start of a request.
struct Ended { const Call& call; Details& details; Ending ending; };
struct Discarded { Details& details; };

// Under --check, before and after all other events of a call that has a handler.
struct EnteringMpi { const Call& call; };
struct LeavingMpi { const Call& call; };
// Under --check, before and after MPI is given requests.
template <class Arguments> struct Passing { const Call& call; const Arguments& arguments; };
template <class Arguments> struct Passed { const Call& call; const Arguments& arguments; };

// Buffers, under --check. The last four come with `buffer_mutex` held.
struct BufferActivated { track::Use& use; };
struct BufferCompleted { const Call& call; const track::Use& use; };
struct BufferUsed { const Call& call; const track::Use& use; };  // by a blocking call too
struct BufferReleased { const state::Site& by; const track::Use& use; };
struct BufferGone { const Call& call; const track::Use& use; };  // released earlier, or returned
struct BufferAccessed { const state::Site& by; const track::Use& use; const char* how; };  // "read"
// clang-format on

}  // namespace event
}  // namespace mpireq
