// bad-argument: what a parameter's role forbids, in any routine. The other bad_*.hpp have the rules
// of single chapters of the standard.
#pragma once

#include "interpose/mpi/invocation.hpp"

namespace mpireq::checks::bad_value {

using mpi::bad_argument;
using mpi::Direction;
using mpi::Invocation;
using mpi::Parameter;
using mpi::Role;

inline void check_rank(const Invocation& call, const Parameter& each) {
  const std::int64_t rank = call.number(each);
  const bool wildcard = each.role == Role::source && call.routine.kind != MPIREQ_KIND_PARTITIONED;
  if (rank == MPI_PROC_NULL &&
      (each.role == Role::root ? call.is_across() : each.role != Role::rank))
    return;
  if ((rank == MPI_ANY_SOURCE && wildcard) ||
      (rank == MPI_ROOT && each.role == Role::root && call.is_across()))
    return;
  // A remote leader is a rank of another communicator.
  if (!call.object || (each.when != 0 && rank >= 0)) return;
  const int size = (each.role == Role::rank ? call.object->local : call.object->peers()).size;
  if (size == 0 || (rank >= 0 && rank < size)) return;
  const char* constant = rank == MPI_ANY_SOURCE  ? ", which is MPI_ANY_SOURCE here"
                         : rank == MPI_PROC_NULL ? ", which is MPI_PROC_NULL here"
                                                 : "";
  bad_argument(fmt::format("{} = {}{}, but {}{} has ranks 0 to {}", each.name, rank, constant,
                           call.is_across() ? "the other group of " : "", call.object->name.data(),
                           size - 1),
               each.role == Role::root || each.role == Role::rank
                   ? "name a rank of this communicator"
                   : "name a rank of this communicator, or MPI_PROC_NULL for none");
}

inline void check_tag(const Invocation& call, const Parameter& each) {
  const auto tag = static_cast<int>(call.number(each));
  const bool receives =
      (&each)[-1].role == Role::source && call.routine.kind != MPIREQ_KIND_PARTITIONED;
  if (mpi::tag_class(tag) == 0 || (receives && tag == MPI_ANY_TAG)) return;
  if (tag < 0) {
    return bad_argument(fmt::format("{} = {}, which is negative", each.name, tag),
                        "use a tag from 0 to MPI_TAG_UB; only a receive may name MPI_ANY_TAG");
  }
  bad_argument(fmt::format("{} = {}, which is above MPI_TAG_UB, {} here", each.name, tag,
                           mpi::tag_upper_bound),
               "keep tags at or below MPI_TAG_UB; the standard promises only 32767");
}

inline bool must_not_be_null(const Invocation& call, const Parameter& each) {
  switch (each.role) {
    case Role::counts:
    case Role::displacements:
    case Role::datatypes:
    case Role::requests:
      return each.direction != Direction::out && each.count >= 0 && call.count_of(each) > 0;
    case Role::statuses:
      return mpi::word(MPI_STATUSES_IGNORE) != 0 && call.count_of(each) > 0;
    case Role::status:
      return mpi::word(MPI_STATUS_IGNORE) != 0;
    case Role::string:
      return true;
    case Role::result: {
      // It may be an array, whose length is one of the counts.
      const Parameter* count = call.find(Role::count);
      const bool is_array = std::string_view(each.name).starts_with("array_of");
      const bool has_length = &each != call.parameters.data() && (&each)[-1].role == Role::number &&
                              (&each)[-1].direction == Direction::inout;
      if (has_length) return false;
      return each.fills_event ? !is_array || call.number(*count) > 0 : !count && !is_array;
    }
    default:
      return (mpi::is_handle(each.role) || each.role == Role::request ||
              each.role == Role::keyval) &&
             each.direction != Direction::in;
  }
}

inline void check_keyval(const Invocation& call, const Parameter& each) {
  if (each.direction == Direction::out) return;
  const int key = each.direction == Direction::in
                      ? static_cast<int>(call.number(each))
                      : *reinterpret_cast<const int*>(call.word_of(each));
  if (key == MPI_KEYVAL_INVALID) {
    bad_argument(fmt::format("{} = MPI_KEYVAL_INVALID", each.name),
                 "create the key before its first use");
  }
}

inline void check_value(const Invocation& call, const Parameter& each) {
  const std::int64_t value = call.number(each);
  if (value == 0 && must_not_be_null(call, each)) {
    return bad_argument(fmt::format("a null pointer for {}", each.name),
                        each.role == Role::status || each.role == Role::statuses
                            ? "pass MPI_STATUS_IGNORE or MPI_STATUSES_IGNORE for none"
                            : "pass the address of a variable or an array");
  }
  if (each.role == Role::count && value < 0) {
    bad_argument(fmt::format("{} = {}, which is negative", each.name, value),
                 "look for an overflow, or a variable that was not set");
  }
  if (each.role >= Role::destination && each.role <= Role::rank) check_rank(call, each);
  if (each.role == Role::tag) check_tag(call, each);
  if (each.role == Role::keyval) check_keyval(call, each);
  if (each.role == Role::status && each.direction != Direction::out &&
      !mpi::unless_ignored(reinterpret_cast<const MPI_Status*>(value))) {
    bad_argument(fmt::format("{} = MPI_STATUS_IGNORE", each.name),
                 "pass the status that a call has filled in");
  }
  if (each.role != Role::counts || each.count < 0 || each.direction == Direction::out) return;
  for (std::int64_t index = 0; index < call.count_of(each); ++index) {
    if (const std::int64_t length = call.element(each, index); length < 0) {
      return bad_argument(fmt::format("{}[{}] = {}, which is negative", each.name, index, length));
    }
  }
}

// `name` is that of the argument.
inline void check_not_null(Role role, std::uint64_t handle, const auto& name) {
  const char* null = mpi::null_name(role, handle);
  if (!null && handle != 0) return;
  bad_argument(
      null ? fmt::format("{} = {}", name(), null) : fmt::format("an invalid handle for {}", name()),
      role == Role::communicator ? "a rank that is not in a new communicator gets MPI_COMM_NULL, "
                                   "as does a variable that was freed"
                                 : "the variable was freed, or never set");
}

inline void check_committed(std::uint64_t handle, const auto& name) {
  const ObjectHandle* record = mpi::find_handle(Role::datatype, handle);
  if (!record || !record->is_live() || !record->uncommitted || current_call.misuse) return;
  Diagnostic diagnostic{"bad-argument"_check, &current_site(),
                        fmt::format("{} was given {}, a datatype that is not committed",
                                    current_call.routine->name, name()),
                        "call MPI_Type_commit after making the datatype"};
  if (record->made_by) diagnostic.related = {{"created", record->made_by}};
  record_misuse(diagnostic);
}

inline void check_handle(const Invocation& call, const mpi::GivenHandle& given) {
  const auto& [each, role, handle, index] = given;
  const auto name = [&] { return given.name(); };
  const bool may_be_null =
      (call.routine.is(trait::takes_null) && &each == call.parameters.data()) ||
      (role == Role::info && !call.routine.is(trait::on_info));
  if (!may_be_null) check_not_null(role, handle, name);
  if (role == Role::datatype &&
      call.routine.is(trait::sends | trait::receives | trait::collective | trait::packs)) {
    check_committed(handle, name);
  }
  if (call.routine.action != Action::destroy) return;
  const char* constant = mpi::constant_name(role, handle);
  const std::string_view predefined =
      role == Role::datatype ? mpi::predefined_name(mpi::handle_from<MPI_Datatype>(handle))
      : constant             ? constant
                             : "";
  if (!predefined.empty()) {
    bad_argument(fmt::format("{} = {}, which is predefined", each.name, predefined),
                 "free only what the program has made");
  }
}

struct Subscriber : AtLevel<Level::always> {
  static void on(const event::Calling& calling) {
    const Invocation& call = calling.call;
    for (const Parameter& each : call.parameters) {
      if (!current_call.misuse && call.is_significant(each)) check_value(call, each);
    }
    call.each_handle([&](const mpi::GivenHandle& given) { check_handle(call, given); });
  }
};

}  // namespace mpireq::checks::bad_value
