// The lives of handles other than requests: how often the program holds each, and who made it.
#include <cstring>

#include "interpose/mpi/invocation.hpp"
#include "interpose/mpi/objects.hpp"
#include "interpose/mpi/type_contents.hpp"

namespace mpireq::mpi {
namespace {

struct Constant {
  Role role;
  std::uint64_t handle;
  const char* name;
};

#define MPIREQ_CONSTANT(role, name) \
  Constant { Role::role, handle_bits(name), #name }

const char* name_among(std::span<const Constant> constants, Role role, std::uint64_t handle) {
  const auto found = std::ranges::find_if(
      constants, [&](const Constant& each) { return each.handle == handle && each.role == role; });
  return found == constants.end() ? nullptr : found->name;
}

// Only the program's outermost call has one: no callback's or MPI's own handles are leaks.
const state::Site* site_of_call() {
  if (!WrappedCall::is_innermost || !track::current_call.routine) return nullptr;
  const track::ThreadState* thread = track::this_thread_state;
  const bool has_handler = !track::current_call.routine->is(trait::local | trait::lifecycle);
  const state::Site* site =
      has_handler ? thread->first_call->stats.get()->site : &track::current_site();
  return site->internal ? nullptr : site;
}

bool is_predefined(Role role, std::uint64_t handle, const Routine& by) {
  if (handle == 0 || null_name(role, handle) || constant_name(role, handle)) return true;
  if (role != Role::datatype || by.is(trait::constructs)) return false;
  return envelope_of(handle_from<MPI_Datatype>(handle)).combiner == MPI_COMBINER_NAMED;
}

// MPI may make or free a handle by another of its routines, as MPI_Type_hvector does by
// MPI_Type_create_hvector. These are the latest changes by calls within the outermost one.
struct InnerChange {
  const track::ObjectHandle* record;
  int change;
};
constinit thread_local std::array<InnerChange, 4> inner_changes{};

// Returns the count from before the change, whichever call made that.
std::int64_t change_references(track::ObjectHandle& record, int change) {
  const auto inner = std::ranges::find(inner_changes, &record, &InnerChange::record);
  if (WrappedCall::is_innermost) {
    if (inner != inner_changes.end() && inner->change * change > 0) {
      inner->change -= change;
      return record.references - change;
    }
  } else if (inner != inner_changes.end()) {
    inner->change += change;
  } else {
    std::shift_right(inner_changes.begin(), inner_changes.end(), 1);
    inner_changes.front() = {&record, change};
  }
  return record.references.fetch_add(change);
}

void handle_freed(Role role, std::uint64_t handle) {
  auto* record = track::handle_registry.find<track::ObjectHandle>(
      handle, static_cast<track::HandleKind>(role));
  if (!record || !record->is_live()) return;
  record->freed_by = site_of_call();
  change_references(*record, -1);
  if (role != Role::message) track::handles_changed();
}

}  // namespace

const char* null_name(Role role, std::uint64_t handle) {
  static const Constant all[] = {
    MPIREQ_CONSTANT(communicator, MPI_COMM_NULL),
    MPIREQ_CONSTANT(datatype, MPI_DATATYPE_NULL),
    MPIREQ_CONSTANT(window, MPI_WIN_NULL),
    MPIREQ_CONSTANT(file, MPI_FILE_NULL),
    MPIREQ_CONSTANT(group, MPI_GROUP_NULL),
    MPIREQ_CONSTANT(op, MPI_OP_NULL),
    MPIREQ_CONSTANT(info, MPI_INFO_NULL),
    MPIREQ_CONSTANT(errhandler, MPI_ERRHANDLER_NULL),
    MPIREQ_CONSTANT(message, MPI_MESSAGE_NULL),
#if MPIREQ_HAS_SESSIONS
    MPIREQ_CONSTANT(session, MPI_SESSION_NULL),
#endif
  };
  return name_among(all, role, handle);
}

const char* constant_name(Role role, std::uint64_t handle) {
  static const Constant all[] = {
      MPIREQ_CONSTANT(communicator, MPI_COMM_WORLD),
      MPIREQ_CONSTANT(communicator, MPI_COMM_SELF),
      MPIREQ_CONSTANT(op, MPI_SUM),
      MPIREQ_CONSTANT(op, MPI_PROD),
      MPIREQ_CONSTANT(op, MPI_MAX),
      MPIREQ_CONSTANT(op, MPI_MIN),
      MPIREQ_CONSTANT(op, MPI_LAND),
      MPIREQ_CONSTANT(op, MPI_LOR),
      MPIREQ_CONSTANT(op, MPI_LXOR),
      MPIREQ_CONSTANT(op, MPI_BAND),
      MPIREQ_CONSTANT(op, MPI_BOR),
      MPIREQ_CONSTANT(op, MPI_BXOR),
      MPIREQ_CONSTANT(op, MPI_MAXLOC),
      MPIREQ_CONSTANT(op, MPI_MINLOC),
      MPIREQ_CONSTANT(op, MPI_REPLACE),
      MPIREQ_CONSTANT(op, MPI_NO_OP),
      MPIREQ_CONSTANT(group, MPI_GROUP_EMPTY),
      MPIREQ_CONSTANT(info, MPI_INFO_ENV),
      MPIREQ_CONSTANT(message, MPI_MESSAGE_NO_PROC),
      MPIREQ_CONSTANT(errhandler, MPI_ERRORS_RETURN),
      MPIREQ_CONSTANT(errhandler, MPI_ERRORS_ARE_FATAL),
#ifdef MPI_ERRORS_ABORT
      MPIREQ_CONSTANT(errhandler, MPI_ERRORS_ABORT),
#endif
  };
  return name_among(all, role, handle);
}

const char* noun(Role role) {
  constexpr std::array nouns{"communicator", "window",      "file",          "datatype", "group",
                             "operation",    "info object", "error handler", "session",  "message"};
  return nouns.at(static_cast<std::size_t>(role));
}

std::string a_noun(Role role) {
  return (std::strchr("eio", *noun(role)) ? "an " : "a ") + std::string(noun(role));
}

const track::ObjectHandle* find_handle(Role role, std::uint64_t handle) {
  if (track::misses_handles || track::header->incomplete != 0) return nullptr;
  return track::handle_registry.find<track::ObjectHandle>(handle,
                                                          static_cast<track::HandleKind>(role));
}

bool is_valid_type(MPI_Datatype type) {
  const track::ObjectHandle* record = find_handle(Role::datatype, handle_bits(type));
  return record && record->was_made ? record->is_live() : !predefined_name(type).empty();
}

bool is_valid_group(MPI_Group group) {
  const track::ObjectHandle* record = find_handle(Role::group, handle_bits(group));
  return group == MPI_GROUP_EMPTY || (record && record->is_live());
}

// Counts commute, so it does not matter if another thread has been given a value that this one has
// freed, before this one is back from MPI.
void handle_made(Role role, std::uint64_t handle, const Routine& by) {
  if (is_predefined(role, handle, by)) return;
  track::ObjectHandle& record = track::object_handle(static_cast<track::HandleKind>(role), handle);
  const bool lent =
      by.is(trait::lends) ||
      (role == Role::datatype && !by.is(trait::constructs) &&
       TypeContents::makes_basic(envelope_of(handle_from<MPI_Datatype>(handle)).combiner));
  if (lent && record.is_live()) return;
  if (change_references(record, 1) <= 0 || by.is(trait::constructs)) {
    record.uncommitted = by.is(trait::constructs);
  }
  record.made_by = lent ? nullptr : site_of_call();
  if (record.was_made.atomic().exchange(true)) return;
  while (!track::newest_handle.compare_exchange_weak(record.older, &record)) {
  }
}

std::uint64_t before_handles_change(const Invocation& call) {
  if (WrappedCall::is_innermost) inner_changes = {};
  for (const Parameter& each : call.parameters) {
    if (is_handle(each.role) && each.direction == Direction::inout) return call.handle(each);
  }
  return 0;
}

void handles_returned(const Invocation& call, std::uint64_t given) {
  for (const Parameter& each : call.parameters) {
    // A probe that finds nothing leaves its message unset.
    if (each.role == Role::result && call.routine.is(trait::polls) &&
        *reinterpret_cast<const int*>(call.word_of(each)) == 0) {
      return;
    }
    if (!is_handle(each.role)) continue;
    const std::uint64_t now = call.handle(each);
    if (each.direction == Direction::out) handle_made(each.role, now, call.routine);
    if (each.direction == Direction::inout && now != given) handle_freed(each.role, given);
  }
}

}  // namespace mpireq::mpi
