// bad-argument, for buffers: null ones, MPI_IN_PLACE where it is not allowed, and aliasing.
#pragma once

#include "interpose/mpi/invocation.hpp"
#include "interpose/mpi/objects.hpp"

namespace mpireq::checks::bad_buffer {

using mpi::bad_argument;
using mpi::Invocation;
using mpi::Parameter;
using mpi::Role;

inline constexpr std::string_view in_place_hint =
    "use two buffers, or pass MPI_IN_PLACE where the routine allows that";

// A buffer of which the call reads or writes at least one byte.
struct Used {
  const Parameter* parameter = nullptr;
  std::uint64_t address = 0;
  MPI_Datatype type{};
  std::int64_t bytes = 0;
};

// How many blocks of `count` elements the buffer has.
inline std::int64_t blocks_in(const Invocation& call, bool is_written) {
  const Action action = call.routine.action;
  if (!call.object) return 1;
  if (action == Action::reduce_scatter) return is_written ? 1 : call.object->local.size;
  const bool many = action == Action::alltoall ||
                    (is_written ? action == Action::gather || action == Action::allgather
                                : action == Action::scatter);
  return many ? call.object->peers().size : 1;
}

inline std::optional<Used> use_of(const Invocation& call, const Parameter& buffer) {
  const Parameter* type = call.at(buffer.type);
  const std::int64_t count = call.count_of(buffer).value_or(0);
  const Action action = call.routine.action;
  // Any neighbour may be MPI_PROC_NULL, and any message MPI_MESSAGE_NO_PROC.
  if (action == Action::neighbor_allgather || action == Action::neighbor_alltoall) return {};
  const Parameter* message = call.find(Role::message);
  if (message && mpi::constant_name(Role::message, call.handle(*message))) return {};
  if (!type || type->role != Role::datatype || count <= 0 || !call.is_significant(buffer))
    return {};
  const auto peer =
      std::find_if(type, std::to_address(call.parameters.end()), [](const Parameter& each) {
        return each.role == Role::destination || each.role == Role::source;
      });
  if (peer != std::to_address(call.parameters.end()) && call.number(*peer) == MPI_PROC_NULL)
    return {};
  const auto handle = mpi::handle_from<MPI_Datatype>(call.handle(*type));
  const state::Datatype* known = mpi::datatype_of(handle);
  if (!known || known->size == 0 || !mpi::is_valid_type(handle)) return {};
  const bool is_written = buffer.direction != mpi::Direction::in;
  return Used{&buffer, call.word_of(buffer), handle,
              static_cast<std::int64_t>(known->size * count * blocks_in(call, is_written))};
}

// With MPI_BOTTOM, which is a null pointer, the datatype holds the addresses.
inline bool starts_at_zero(MPI_Datatype type) {
  MPI_Count lower = 0;
  MPI_Count extent = 0;
  mpi::direct.Type_get_true_extent_x(type, &lower, &extent);
  return lower == 0;
}

inline void check_in_place(const Invocation& call, const Parameter& buffer) {
  if (call.word_of(buffer) != mpi::word(MPI_IN_PLACE) || call.count_of(buffer) == 0) return;
  if (!call.is_significant(buffer, mpi::when::not_in_place)) return;
  const char* reason = (buffer.when & mpi::when::not_in_place) == 0
                           ? "which this parameter does not take"
                       : call.is_across()             ? "which an intercommunicator does not allow"
                       : call.root && !call.is_root() ? "which only the root may pass"
                                                      : nullptr;
  if (reason)
    bad_argument(fmt::format("{} = MPI_IN_PLACE, {}", buffer.name, reason),
                 "pass the buffer itself here");
}

// Two datatypes with holes may share a start, or a range, and no byte.
inline void check_aliasing(const Invocation& call, const Used& read, const Used& written) {
  const std::int64_t distance = static_cast<std::int64_t>(written.address - read.address);
  if (distance >= read.bytes || -distance >= written.bytes) return;
  const bool dense =
      !mpi::predefined_name(read.type).empty() && !mpi::predefined_name(written.type).empty();
  if (!dense && (distance != 0 || read.type != written.type)) return;
  const bool is_exchange = call.routine.is(trait::tagged);
  // A receive buffer may be larger than any message.
  bad_argument(
      fmt::format("{} for {} and {}", distance == 0 ? "the same buffer" : "buffers that overlap",
                  read.parameter->name, written.parameter->name),
      is_exchange ? "use two buffers, or MPI_Sendrecv_replace" : in_place_hint,
      is_exchange && distance < 0 ? Severity::warning : Severity::error);
}

struct Subscriber : AtLevel<Level::always> {
  static void on(const event::Calling& calling) {
    const Invocation& call = calling.call;
    std::optional<Used> first;
    for (const Parameter& each : call.parameters) {
      if (each.role != Role::buffer || current_call.misuse) continue;
      check_in_place(call, each);
      const std::optional<Used> used = use_of(call, each);
      if (!used) continue;
      if (used->address == 0 && starts_at_zero(used->type)) {
        return bad_argument(
            fmt::format("a null pointer for {}, with {} bytes to move", each.name, used->bytes),
            "allocate the buffer, or pass a count of 0");
      }
      // MPI_Unpack reads from a position within its first buffer.
      if (call.routine.is(trait::packs) && !call.routine.is(trait::reduces)) continue;
      if (first && each.direction != mpi::Direction::in) check_aliasing(call, *first, *used);
      if (!first && each.direction == mpi::Direction::in) first = used;
    }
  }
};

}  // namespace mpireq::checks::bad_buffer
