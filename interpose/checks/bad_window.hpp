// bad-argument, for one-sided calls: windows, assertions, and the two sides of an access.
#pragma once

#include "interpose/checks/bad_operation.hpp"
#include "interpose/mpi/windows.hpp"

namespace mpireq::checks::bad_window {

namespace calls = mpi::calls;
namespace groups = bad_operation;
using mpi::bad_argument;

inline void check_base(const void* base, std::int64_t size) {
  // From MPI_BOTTOM and so large, it is meant to be the whole address space.
  constexpr std::int64_t address_space = std::int64_t{1} << 40;
  constexpr std::int64_t lowest_address = std::int64_t{1} << 22;  // of a program that is not PIE
  if (base || size <= 0 || size >= address_space) return;
  bad_argument(fmt::format("a null pointer for base, with size = {}", size),
               "allocate the memory first, or pass a size of 0",
               size < lowest_address ? Severity::error : Severity::warning);
}

inline void check_assertion(int given, int allowed, std::string_view hint) {
  if ((given & ~allowed) == 0) return;
  constexpr std::pair<int, const char*> modes[] = {{MPI_MODE_NOCHECK, "MPI_MODE_NOCHECK"},
                                                   {MPI_MODE_NOSTORE, "MPI_MODE_NOSTORE"},
                                                   {MPI_MODE_NOPUT, "MPI_MODE_NOPUT"},
                                                   {MPI_MODE_NOPRECEDE, "MPI_MODE_NOPRECEDE"},
                                                   {MPI_MODE_NOSUCCEED, "MPI_MODE_NOSUCCEED"}};
  int unknown = given;
  const char* wrong = nullptr;
  for (const auto& [bit, name] : modes) {
    unknown &= ~bit;
    if (given & bit & ~allowed) wrong = name;
  }
  bad_argument(unknown != 0 ? fmt::format("assert = {}, which is not made of assertions", given)
                            : fmt::format("{} in assert, which this routine does not take", wrong),
               hint);
}

struct Data {
  const char* side;  // as in the parameters' names
  MPI_Count count;
  MPI_Datatype type;
};

// They have the same bytes in memory, or one is plain bytes.
inline bool is_harmless(unsigned group, unsigned other, bool same_size) {
  constexpr unsigned whole = groups::integer | groups::character;
  if (((group | other) & groups::byte) != 0) return true;
  return same_size && (group == other || ((group & whole) != 0 && (other & whole) != 0));
}

// As for a message: the types must match, and there may be more room than data.
[[gnu::noinline]] inline void check_different(const Data& from, const Data& to) {
  if (from.count <= 0 || to.count < 0) return;
  const state::Datatype* sent = mpi::datatype_of(from.type);
  const state::Datatype* received = mpi::datatype_of(to.type);
  std::uint64_t bytes = 0;
  std::uint64_t room = 0;
  if (!sent || !received || __builtin_mul_overflow(sent->size, from.count, &bytes) ||
      __builtin_mul_overflow(received->size, to.count, &room)) {
    return;
  }
  if (bytes > room) {
    return bad_argument(
        fmt::format("{0}_count = {1}, which makes {2} bytes, but {3}_count = {4}, which has room "
                    "for {5}",
                    from.side, from.count, bytes, to.side, to.count, room),
        "describe the same data on both sides; each count is in elements of its own datatype");
  }
  if (from.type == to.type || sent->name[0] == '\0' || received->name[0] == '\0') return;
  const std::string_view sent_name = mpi::predefined_name(from.type);
  const std::string_view received_name = mpi::predefined_name(to.type);
  const unsigned group = groups::group_of(sent_name);
  const unsigned other = groups::group_of(received_name);
  // MPI_PACKED has no group, and a pair matches its two members.
  if (group == 0 || other == 0 || ((group | other) & groups::pair) != 0) return;
  if (group == groups::complex && other == group && sent->size == received->size)
    return;  // aliases
  bad_argument(fmt::format("{}_datatype = {}, but {}_datatype = {}", from.side, sent_name, to.side,
                           received_name),
               "use the same datatype on both sides: MPI does not convert between them",
               is_harmless(group, other, sent->size == received->size) ? Severity::warning
                                                                       : Severity::error);
}

inline void check_transfer(const Data& from, const Data& to) {
  if (unlikely(from.type != to.type || from.count > to.count)) check_different(from, to);
}

inline void check_atomic_type(const mpi::Invocation& call, bool compares) {
  const std::uint64_t handle = call.handle(*call.find(mpi::Role::datatype));
  const std::string_view name = mpi::predefined_name(mpi::handle_from<MPI_Datatype>(handle));
  const ObjectHandle* record = mpi::find_handle(mpi::Role::datatype, handle);
  if (name.empty() && record && record->is_live() && record->made_by) {
    return bad_argument("a derived datatype, which this routine does not take",
                        compares ? "use a predefined integer or logical datatype, or MPI_BYTE"
                                 : "use a predefined datatype, or MPI_Get_accumulate");
  }
  const unsigned group = groups::group_of(name);
  if (!compares || (group & ~(groups::integer | groups::logical | groups::byte)) == 0) return;
  bad_argument(fmt::format("datatype = {}, which this routine does not take", name),
               "use a predefined integer or logical datatype, or MPI_BYTE",
               group == groups::character ? Severity::warning : Severity::error);
}

struct Subscriber : AtLevel<Level::always> {
  template <
      mpi::one_of<calls::Win_create, calls::Win_create_c, calls::Win_allocate,
                  calls::Win_allocate_c, calls::Win_allocate_shared, calls::Win_allocate_shared_c>
          Call>
  static void on(const event::Checking<Call>& call) {
    if constexpr (requires { call.base; }) check_base(call.base, call.size);
    if (call.disp_unit > 0) return;
    bad_argument(fmt::format("disp_unit = {}, which is not positive", call.disp_unit),
                 "pass the size of an element, or 1 for displacements in bytes",
                 call.size == 0 && call.disp_unit == 0 ? Severity::warning : Severity::error);
  }

  static void on(const event::Checking<calls::Win_attach>& call) {
    check_base(call.base, call.size);
  }

  static void on(const event::Checking<calls::Win_fence>& call) {
    check_assertion(call.assert,
                    MPI_MODE_NOSTORE | MPI_MODE_NOPUT | MPI_MODE_NOPRECEDE | MPI_MODE_NOSUCCEED,
                    "pass 0, or any of MPI_MODE_NOSTORE, MPI_MODE_NOPUT, MPI_MODE_NOPRECEDE and "
                    "MPI_MODE_NOSUCCEED");
  }

  static void on(const event::Checking<calls::Win_post>& call) {
    check_assertion(call.assert, MPI_MODE_NOCHECK | MPI_MODE_NOSTORE | MPI_MODE_NOPUT,
                    "pass 0, or any of MPI_MODE_NOCHECK, MPI_MODE_NOSTORE and MPI_MODE_NOPUT");
  }

  template <mpi::one_of<calls::Win_start, calls::Win_lock, calls::Win_lock_all> Call>
  static void on(const event::Checking<Call>& call) {
    if constexpr (requires { call.lock_type; }) {
      if (call.lock_type != MPI_LOCK_EXCLUSIVE && call.lock_type != MPI_LOCK_SHARED) {
        bad_argument(fmt::format("lock_type = {}, which is no type of lock", call.lock_type),
                     "pass MPI_LOCK_EXCLUSIVE or MPI_LOCK_SHARED");
      }
    }
    check_assertion(call.assert, MPI_MODE_NOCHECK, "pass 0 or MPI_MODE_NOCHECK");
  }

  static void on(const event::Calling& calling) {
    const bool compares = &calling.call.routine == &calls::Compare_and_swap::routine;
    if (current_call.misuse) return;
    if (compares || &calling.call.routine == &calls::Fetch_and_op::routine) {
      check_atomic_type(calling.call, compares);
    }
  }

  static void on(const event::Accessing& call) {
    const mpi::Operation& access = call.access;
    if (!access.target_type) return;
    const Routine& routine = *current_call.routine;
    const Data target{"target", access.target_count, *access.target_type};
    const bool sends = routine.is(trait::sends);
    if (sends && access.is_significant(access.send)) {
      check_transfer({"origin", access.send.count, access.send.type}, target);
    }
    if (routine.is(trait::receives)) {
      check_transfer(target,
                     {sends ? "result" : "origin", access.receive.count, access.receive.type});
    }
  }
};

}  // namespace mpireq::checks::bad_window
