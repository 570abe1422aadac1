// A call of any routine, as its parameters' roles and values, for checks that hold for all of MPI.
#pragma once

#include <array>
#include <atomic>
#include <optional>
#include <span>
#include <string>

#include "interpose/mpi/arguments.hpp"
#include "interpose/mpi/routing.hpp"
#include "interpose/runtime/function_ref.hpp"
#include "interpose/runtime/hash.hpp"
#include "interpose/track/findings.hpp"
#include "interpose/track/objects.hpp"

namespace mpireq::mpi {

using track::Routine;

// As in spec/table.py. The handles come first, in the order of track::HandleKind.
// clang-format off
enum class Role : std::uint8_t {
  communicator, window, file, datatype, group, op, info, errhandler, session, message,
  request, requests, datatypes, infos, buffer, count, counts, displacements, destination, source,
  root, rank, ranks, tag, keyval, number, numbers, status, statuses, string, callback, result,
  pointer, other,
};
// clang-format on
constexpr bool is_handle(Role role) { return role <= Role::message; }

enum class Direction : std::uint8_t { in, out, inout };

// Positions are in the routine's list, and negative for none.
struct Parameter {
  const char* name;
  Role role;
  Direction direction;
  std::uint8_t when;
  int first;           // of those that `when` covers
  int count;           // of a buffer, a datatype or an operation; an array's length
  int type;            // of a buffer
  std::uint8_t width;  // of what it points to, if that is handles or integers
  bool fills_event;
};

inline int tag_upper_bound = 0;  // 0 if not known

std::uint64_t word(auto value) {
  if constexpr (std::is_pointer_v<decltype(value)>) {
    return reinterpret_cast<std::uintptr_t>(value);
  } else {
    return static_cast<std::uint64_t>(value);
  }
}

// A handle that a call is given, and that is significant.
struct GivenHandle {
  const Parameter& parameter;
  Role role;
  std::uint64_t handle;  // as handle_bits() gives it
  int index = -1;        // in an array

  std::string name() const;
};

struct Invocation {
  const Routine& routine;
  std::span<const Parameter> parameters;
  const std::uint64_t* words;

  // Set by resolve().
  const track::Communicator* object = nullptr;  // that the call is on, if it is known
  std::optional<int> root;
  bool repeatable = true;  // a like call need not be checked

  void resolve();
  bool is_across() const { return object && object->remote.size > 0; }
  bool is_root() const { return object && root == (is_across() ? MPI_ROOT : object->rank); }

  std::uint64_t word_of(const Parameter& each) const { return words[&each - parameters.data()]; }
  std::int64_t number(const Parameter& each) const {
    return static_cast<std::int64_t>(word_of(each));
  }
  const Parameter* at(int position) const { return position < 0 ? nullptr : &parameters[position]; }
  const Parameter* find(Role role) const;
  std::uint64_t handle(const Parameter& each, std::int64_t index = 0) const;  // 0 if unreadable
  std::int64_t element(const Parameter& array, std::int64_t index) const;

  // What is in doubt is not significant.
  bool is_significant(const Parameter& each, std::uint8_t ignored = 0) const;
  // Its count, or 1 if it has none. Nothing if that is an array.
  std::optional<std::int64_t> count_of(const Parameter& each) const;
  // Until there is a misuse.
  void each_handle(runtime::FunctionRef<void, const GivenHandle&> visit) const;
};

inline int sign_class(std::int64_t count) { return count < 0 ? 2 : count > 0; }
inline int tag_class(int tag) { return tag < 0 ? tag : tag > tag_upper_bound && tag_upper_bound; }
// Null, and such constants as MPI_IN_PLACE and MPI_STATUS_IGNORE, differ from all addresses.
inline std::uint64_t pointer_class(const void* pointer) {
  return pointer == MPI_IN_PLACE ? 3 : std::min<std::uint64_t>(word(pointer), 2);
}

// The products do not wait for each other, as those of runtime::hash() do.
std::uint64_t mix(auto... terms) {
  std::uint64_t factor = 1;
  std::uint64_t sum = 0;
  ((sum += word(terms) * (factor *= runtime::golden_ratio)), ...);
  return sum;
}

// What is known of a routine at compile time.
struct Signature {
  const Routine& routine;
  std::span<const Parameter> parameters;
  bool changes_handles;
};

// Equal for calls whose arguments no check by role tells apart, given a rank that is in range.
struct ArgumentClass {
  std::uint64_t hash = 0;  // 0 if each call must be checked
  int highest_rank = -1;
};

// One call through a general wrapper: its checks, and the handles that it makes and frees.
//
// MPI and callbacks make calls within calls. Those are not checked: MPI has handles that it never
// gave the program, and calls back with those that are being freed.
class WrappedCall {
 public:
  WrappedCall() = default;
  ~WrappedCall() {
    if (signature_) leave();
  }
  WrappedCall(const WrappedCall&) = delete;
  WrappedCall& operator=(const WrappedCall&) = delete;

  // `words` must last until the call has returned.
  void enter(const Signature& signature, const std::uint64_t* words, track::Caller caller,
             ArgumentClass arguments);
  void returned(int result) {
    has_returned_ = true;
    if (signature_ && (result != MPI_SUCCESS || signature_->changes_handles)) take_result(result);
  }

  // The thread's innermost call is its outermost.
  static inline constinit thread_local bool is_innermost = false;

 private:
  Invocation invocation() const { return {signature_->routine, signature_->parameters, words_}; }
  void check(std::uint64_t key);
  void take_result(int result) const;
  void leave() const;

  const Signature* signature_ = nullptr;
  const std::uint64_t* words_ = nullptr;
  std::uint64_t given_ = 0;  // the handle that it may free
  std::uint64_t key_without_mpi_ = 0;
  bool is_outermost_ = false;
  bool was_outer_ = false;
  bool has_returned_ = false;
};

// An error handler is leaving the current call by a jump or an exception. A program that goes to
// that trouble passes bad arguments on purpose, so those give no finding.
void abandon_current_call();

// Whether the current call is the program's own outermost one, and has no misuse so far.
inline bool may_check() {
  return WrappedCall::is_innermost && track::current_call.routine && !track::current_call.misuse &&
         current_routing == Routed::everything;
}

// bad-argument, for the current call: "MPI_Send was given " + text.
void bad_argument(const std::string& text, std::string_view hint = "",
                  track::Severity severity = track::Severity::error);

// handles.cpp: the lives of handles other than requests.
std::uint64_t before_handles_change(const Invocation& call);  // gives the one that it may free
void handles_returned(const Invocation& call, std::uint64_t given);
void handle_made(Role role, std::uint64_t handle, const Routine& by);
// Null if nothing is known of it.
const track::ObjectHandle* find_handle(Role role, std::uint64_t handle);
// The name of a null handle, or of a predefined one other than a datatype. Otherwise null.
const char* null_name(Role role, std::uint64_t handle);
const char* constant_name(Role role, std::uint64_t handle);
const char* noun(Role role);
std::string a_noun(Role role);
// Whether MPI may be asked about it.
bool is_valid_type(MPI_Datatype type);
bool is_valid_group(MPI_Group group);

template <class Handle>
Handle handle_from(std::uint64_t bits) {
  if constexpr (std::is_pointer_v<Handle>) {
    return reinterpret_cast<Handle>(bits);
  } else {
    return static_cast<Handle>(bits);
  }
}

}  // namespace mpireq::mpi
