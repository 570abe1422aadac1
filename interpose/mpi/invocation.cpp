#include "interpose/mpi/invocation.hpp"

#include <fmt/format.h>

#include <cstring>

namespace mpireq::mpi {

using track::current_call;

std::string GivenHandle::name() const {
  return index < 0 ? parameter.name : fmt::format("{}[{}]", parameter.name, index);
}

const Parameter* Invocation::find(Role role) const {
  const auto found = std::ranges::find(parameters, role, &Parameter::role);
  return found == parameters.end() ? nullptr : &*found;
}

void Invocation::resolve() {
  for (const Parameter& each : parameters) {
    if (each.role == Role::root) root = static_cast<int>(number(each));
    if (each.role > Role::file || each.direction == Direction::out || each.when != 0) continue;
    if (!object)
      object = track::find_communicator(static_cast<state::Object>(each.role), handle(each));
  }
}

std::uint64_t Invocation::handle(const Parameter& each, std::int64_t index) const {
  const std::uint64_t value = word_of(each);
  // A handle that is an int has come with its sign.
  if (each.width == 0)
    return each.role == Role::file ? value : handle_bits(handle_from<MPI_Comm>(value));
  std::uint64_t bits = 0;
  if (value != 0)
    std::memcpy(&bits, reinterpret_cast<const char*>(value) + index * each.width, each.width);
  return bits;
}

std::int64_t Invocation::element(const Parameter& array, std::int64_t index) const {
  const std::uint64_t bits = handle(array, index);
  return array.width == sizeof(int) ? static_cast<int>(bits) : static_cast<std::int64_t>(bits);
}

bool Invocation::is_significant(const Parameter& each, std::uint8_t ignored) const {
  if (root == MPI_PROC_NULL && each.role != Role::root && each.role != Role::communicator)
    return false;
  const std::uint8_t asked = each.when & ~ignored;
  if (asked == 0) return true;
  if (asked & when::not_in_place && words[each.first] == word(MPI_IN_PLACE)) return false;
  if (asked & when::not_no_op) return handle(*find(Role::op)) != handle_bits(MPI_NO_OP);
  if (asked == when::not_in_place) return true;
  if (!object) return false;
  if (asked & when::leader) return number(*find(Role::rank)) == object->rank;
  if (asked & when::root) return is_root();
  if (asked & when::not_first) return object->rank != 0;
  return !is_across() || !is_root();
}

std::optional<std::int64_t> Invocation::count_of(const Parameter& each) const {
  const Parameter* count = at(each.count);
  if (count && count->role == Role::counts) return std::nullopt;
  return count ? number(*count) : 1;
}

void Invocation::each_handle(runtime::FunctionRef<void, const GivenHandle&> visit) const {
  for (const Parameter& each : parameters) {
    const bool is_array = each.role == Role::datatypes;
    if (!(is_handle(each.role) || is_array) || each.direction == Direction::out) continue;
    if (current_call.misuse || (each.width != 0 && word_of(each) == 0) || !is_significant(each))
      continue;
    const std::int64_t count = count_of(each).value_or(0);
    if (!is_array && count > 0) visit({each, each.role, handle(each)});
    // Those of collectives have no length among the parameters.
    const Parameter* lengths = is_array && each.count >= 0 ? find(Role::counts) : nullptr;
    for (int index = 0; lengths && index < count && !current_call.misuse; ++index) {
      if (element(*lengths, index) > 0) visit({each, Role::datatype, handle(each, index), index});
    }
  }
}

void bad_argument(const std::string& text, std::string_view hint, track::Severity severity) {
  if (current_call.misuse) return;
  track::record_misuse({"bad-argument"_check, &track::current_site(),
                        fmt::format("{} was given {}", current_call.routine->name, text), hint,
                        severity});
}

}  // namespace mpireq::mpi
