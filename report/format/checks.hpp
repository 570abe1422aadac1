// The table of checks. It feeds the rank's messages, the viewer, --help and the docs.
#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

namespace mpireq::format {

// An error is forbidden by the standard or cannot end well. A warning is legal but suspect.
enum class Severity : std::uint8_t { warning, error };

struct CheckInfo {
  std::string_view name;
  Severity severity;  // the usual one: null-spin and mpi-error say when they are errors
  bool needs_check_mode;
  std::string_view explanation;
  std::string_view fix;
};

// State files hold a check's position here: add at the end.
inline constexpr auto checks = std::to_array<CheckInfo>({
    {"leak", Severity::error, false, "a request is still active when the rank ends",
     "keep one handle for each request and wait on every one, cancelled ones too"},
    {"unfreed", Severity::warning, false, "an inactive persistent request was never freed",
     "call MPI_Request_free after the last wait"},
    {"growth", Severity::warning, false, "100,000 requests are live at once",
     "complete requests as you go; some MPI libraries abort at about 262,000"},
    {"null-spin", Severity::warning, false, "a loop keeps waiting with no active request",
     "leave the loop when MPI returns MPI_UNDEFINED, or count only the requests that were posted"},
    {"stale-handle", Severity::error, false, "a handle was freed, or is not a live request",
     "complete each request through one handle, and set unused handles to MPI_REQUEST_NULL"},
    {"bad-start", Severity::error, false, "MPI_Start on an active, null or non-persistent request",
     "start only requests made by an *_init routine, and wait before starting one again"},
    {"never-started", Severity::warning, false, "a wait on a persistent request never started",
     "call MPI_Start first: until then a wait returns at once and moves no data"},
    {"wrong-kind", Severity::error, false, "a request of the wrong kind or in the wrong state",
     "check which request this handle holds; complete it with a wait or a test"},
    {"partition", Severity::error, false, "a partition is out of range, or made ready twice",
     "make each partition, from 0 to partitions - 1, ready once after each MPI_Start"},
    {"freed-receive", Severity::warning, false, "MPI_Request_free on an active receive",
     "wait for the receive, or cancel it and wait: nothing else tells when its buffer is safe"},
    {"mpi-error", Severity::warning, false, "MPI refused a call or failed a request",
     "check the call's arguments against the cause that is named"},
    {"stall", Severity::warning, false, "a rank made no progress in one call or polling loop",
     "look at the rank that it waits for; if that one is only slow, raise --stall"},
    {"deadlock", Severity::error, false, "some ranks wait for each other and can never continue",
     "give each send a receive with its tag and communicator, and call collectives in one order"},
    {"buffer-modified", Severity::error, true, "a send buffer changed while its request was active",
     "wait for the request before writing to its buffer, or give each send its own buffer"},
    {"buffer-overlap", Severity::error, true, "two operations share bytes that one of them writes",
     "give each pending receive its own bytes, or complete the earlier operation first"},
    {"buffer-freed", Severity::error, true, "memory was released while a request was using it",
     "keep the buffer, and any count or displacement array, alive until the request completes"},
    {"type-mismatch", Severity::error, true, "sender and receiver disagree on a message's types",
     "use the datatype of the variable on both sides"},
    {"unmatched", Severity::error, true, "a message was sent and never received",
     "post a receive with this source, tag and communicator before MPI_Finalize"},
    {"no-finalize", Severity::error, false, "a rank exited without MPI_Finalize",
     "call MPI_Finalize on every path out of the program, or MPI_Abort to end the job on an error"},
    {"crash", Severity::error, false, "a fatal signal or an uncaught exception ended a rank",
     "check the pointers, indexes and values on this line; -fsanitize=address may find the cause"},
    {"not-initialized", Severity::error, false, "a call came before MPI_Init or after MPI_Finalize",
     "make the call between MPI_Init and MPI_Finalize; a destructor can ask MPI_Finalized first"},
    {"bad-argument", Severity::error, false, "an argument that the standard forbids",
     "correct the argument that is named"},
    {"handle-leak", Severity::warning, false, "communicators, datatypes or the like were not freed",
     "free each one after its last use, or make it once and keep it"},
    {"thread-level", Severity::error, false, "a call that the level of thread support forbids",
     "ask MPI_Init_thread for the level that is named, and check what it provides"},
    {"collective-mismatch", Severity::error, false, "ranks disagree on a collective",
     "have all members call the same collectives in one order, with matching arguments"},
    {"rma-epoch", Severity::error, false, "a one-sided call outside the epoch that it needs",
     "open an epoch before each access, and close it with the matching call"},
    {"rma-range", Severity::error, false, "a one-sided access past the target's window",
     "give the window's size in bytes, and the displacement in the target's units"},
    {"buffer-size", Severity::error, true,
     "count and datatype reach past the block or the variable",
     "give the count in elements of the datatype, and allocate room for all of them"},
    {"buffer-type", Severity::warning, true, "the datatype is not the variable's declared type",
     "use the datatype that matches the variable's type"},
    {"buffer-access", Severity::error, true, "the program used a buffer of an active operation",
     "move this access after the wait, or give the operation a buffer of its own"},
    {"unsafe-send", Severity::warning, true, "the run ended only because MPI buffered a send",
     "post the receives first, with MPI_Irecv, or use MPI_Sendrecv"},
    {"message-race", Severity::warning, true, "a wildcard receive could take the wrong message",
     "give each kind of message a tag of its own, or name the source"},
    {"rma-race", Severity::error, true, "two accesses to a window conflict, in no defined order",
     "complete the first access, by a flush or the end of its epoch, and then synchronize the "
     "ranks"},
});

// A row of the table.
enum class Check : std::uint8_t {};

constexpr const CheckInfo& info(Check check) { return checks.at(static_cast<std::size_t>(check)); }

constexpr std::optional<Check> check_named(std::string_view name) {
  for (std::size_t index = 0; index < checks.size(); ++index) {
    if (checks[index].name == name) return static_cast<Check>(index);
  }
  return std::nullopt;
}

template <std::size_t size>
struct CheckLiteral {
  constexpr CheckLiteral(const char (&name)[size])  // NOLINT(google-explicit-constructor)
      : check(check_named({name, size - 1}).value()) {}
  Check check;
};

// "leak"_check. A name that the table lacks does not compile. It is not consteval, as clang 14
// leaves such a call in a generic lambda to the linker.
template <CheckLiteral literal>
constexpr Check operator""_check() {
  return literal.check;
}

constexpr std::string_view name(Severity severity) {
  return severity == Severity::error ? "error" : "warning";
}

// Stands for the routine in the site of a crash outside MPI, which is no call.
inline constexpr const char* crash_site = "crash";
// The same for a load or a store of the program's, and for where a sample found it.
inline constexpr const char* access_site = "access";
constexpr bool is_call(std::string_view routine) {
  return !routine.empty() && routine != crash_site && routine != access_site;
}

// "died of SIGSEGV", "failed with an uncaught ValueError".
std::string crash_phrase(std::string_view cause, bool is_signal);

// Of an mpi-error.
bool tells_of_truncation(std::string_view message);

// The hint of a finding that brings none: the check's fix, unless the message tells more.
std::string_view usual_fix(Check check, std::string_view message);

// "send", "persistent receive", "file": what a request is called in a sentence.
std::string request_noun(std::string_view kind, bool sends, bool receives);

// The message of a check that counts requests (leak, unfreed, growth), which must be written
// again when counts merge: "99 send requests were never completed". Nothing for other checks.
std::optional<std::string> counted_message(Check check, std::string_view noun, std::uint64_t count);

}  // namespace mpireq::format

namespace mpireq {
using format::operator""_check;
}  // namespace mpireq
