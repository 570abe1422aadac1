// bad-argument, for the operation of a reduction or an accumulate, and the datatypes that it takes.
#pragma once

#include "interpose/mpi/invocation.hpp"
#include "interpose/mpi/objects.hpp"

namespace mpireq::checks::bad_operation {

using mpi::bad_argument;
using mpi::Role;

// The standard's groups of predefined datatypes. Bits.
// clang-format off
inline constexpr unsigned c_integer = 1, other_integer = 2, floating = 4, logical = 8, complex = 16,
                          byte = 32, pair = 64, character = 128;
// clang-format on
inline constexpr unsigned integer = c_integer | other_integer;

// 0 if not known.
inline unsigned group_of(std::string_view name) {
  // The first whose word is in the name.
  constexpr std::pair<std::string_view, unsigned> groups[] = {
      {"MPI_2", pair},         {"LONG_LONG", c_integer},  {"FLOAT_INT", pair},
      {"DOUBLE_INT", pair},    {"LONG_INT", pair},        {"SHORT_INT", pair},
      {"COMPLEX", complex},    {"LOGICAL", logical},      {"BOOL", logical},
      {"SIGNED", c_integer},   {"CHAR", character},       {"INTEGER", other_integer},
      {"AINT", other_integer}, {"OFFSET", other_integer}, {"COUNT", other_integer},
      {"FLOAT", floating},     {"DOUBLE", floating},      {"REAL", floating},
      {"INT", c_integer},      {"LONG", c_integer},       {"SHORT", c_integer},
      {"BYTE", byte}};
  const auto* found = std::ranges::find_if(
      groups, [&](const auto& each) { return name.find(each.first) != name.npos; });
  return found == std::end(groups) ? 0 : found->second;
}

struct Takes {
  unsigned allowed;
  unsigned tolerated;  // by some libraries, with the result that one expects
  std::string_view hint;
};

inline Takes taken_by(MPI_Op op) {
  constexpr unsigned small = character | byte | logical;
  constexpr std::string_view numbers =
      "use a numeric datatype, such as MPI_SIGNED_CHAR for MPI_CHAR; pairs go with MPI_MAXLOC and "
      "MPI_MINLOC";
  if (op == MPI_SUM || op == MPI_PROD) return {integer | floating | complex, small, numbers};
  if (op == MPI_MAX || op == MPI_MIN) return {integer | floating, small, numbers};
  if (op == MPI_LAND || op == MPI_LOR || op == MPI_LXOR) {
    return {c_integer | logical, small | other_integer | floating,
            "use a C integer or a logical datatype"};
  }
  if (op == MPI_MAXLOC || op == MPI_MINLOC) return {pair, 0, "use a pair, such as MPI_DOUBLE_INT"};
  if (op == MPI_REPLACE || op == MPI_NO_OP) return {~0U, 0, ""};
  return {integer | byte, small, "use an integer datatype, or MPI_BYTE"};
}

struct Subscriber : AtLevel<Level::always> {
  static void on(const event::Calling& calling) {
    const mpi::Invocation& call = calling.call;
    if (!call.routine.is(trait::reduces) || current_call.misuse) return;
    const mpi::Parameter& parameter = *call.find(Role::op);
    // The last datatype is the one that the operation works on.
    const mpi::Parameter* typed = &parameter;
    while (typed != call.parameters.data() && typed->role != Role::datatype) --typed;
    if (typed->role != Role::datatype || !call.is_significant(parameter) ||
        call.count_of(parameter) == 0)
      return;
    const auto op = mpi::handle_from<MPI_Op>(call.handle(parameter));
    const auto type = mpi::handle_from<MPI_Datatype>(call.handle(*typed));
    const char* name = mpi::constant_name(Role::op, handle_bits(op));
    const bool one_sided = call.find(Role::window) != nullptr;
    if (!name) {
      const ObjectHandle* own = mpi::find_handle(Role::op, handle_bits(op));
      if (one_sided && own && own->is_live()) {
        bad_argument("an operation of the program's own for op",
                     "an accumulate takes only predefined operations");
      }
      return;
    }
    if (one_sided ? op == MPI_NO_OP && !call.routine.is(trait::receives)
                  : op == MPI_REPLACE || op == MPI_NO_OP) {
      return bad_argument(fmt::format("op = {}, which this routine does not take", name));
    }
    const std::string_view type_name = mpi::predefined_name(type);
    if (type_name.empty()) return one_sided ? void() : check_derived(name, type);
    const unsigned group = group_of(type_name);
    const Takes takes = taken_by(op);
    if (group == 0 || (takes.allowed & group) != 0) return;
    bad_argument(fmt::format("op = {}, which is not defined for {}", name, type_name), takes.hint,
                 (takes.tolerated & group) != 0 ? Severity::warning : Severity::error);
  }

  static void check_derived(const char* name, MPI_Datatype type) {
    const ObjectHandle* record = mpi::find_handle(Role::datatype, handle_bits(type));
    if (!record || !record->is_live() || !record->made_by) return;
    // Newer libraries take one that is made of a single predefined datatype.
    bad_argument(
        fmt::format("op = {}, which is not defined for a derived datatype", name),
        "reduce elements of a predefined datatype, or make an operation with MPI_Op_create",
        Severity::warning);
  }
};

}  // namespace mpireq::checks::bad_operation
