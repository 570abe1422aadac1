#include "interpose/mpi/handlers.hpp"

#include <algorithm>

#include "interpose/mpi/creation.hpp"
#include "interpose/mpi/world.hpp"
#include "interpose/runtime/image.hpp"

namespace mpireq::mpi {
namespace {

std::uint64_t from_fortran(int handle) {
  const bool can_convert = !std::is_pointer_v<MPI_Request> || world_is_open();
  return can_convert ? handle_bits(request_from_fortran(handle)) : 0;
}

int as_passed(std::int32_t value, int wildcard) {
  if (value == format::any) return wildcard;
  if (value == format::proc_null) return MPI_PROC_NULL;
  return value < 0 ? MPI_UNDEFINED : value;
}

void describe(const track::Request& request, mpireq_info& info) {
  const Routine& routine = request.routine();
  info.kind = routine.kind;
  info.direction = (routine.is(trait::sends) ? MPIREQ_DIRECTION_SEND : 0) |
                   (routine.is(trait::receives) ? MPIREQ_DIRECTION_RECEIVE : 0);
  info.active = request.active();
  info.peer = as_passed(request.envelope.peer, MPI_ANY_SOURCE);
  if (routine.is(trait::tagged)) info.tag = as_passed(request.envelope.tag, MPI_ANY_TAG);
  if (routine.kind == MPIREQ_KIND_PARTITIONED) info.partitions = request.extra[0];
  info.bytes = static_cast<std::int64_t>(request.envelope.bytes);
  info.routine = routine.name;
}

// Any of several requests. Only the kind is the same for all.
void describe(const track::SharedValue& value, mpireq_info& info) {
  info.kind = value.kind;
  info.active = 1;
  if (info.kind == MPIREQ_KIND_ISEND) info.direction = MPIREQ_DIRECTION_SEND;
  if (info.kind == MPIREQ_KIND_IRECV) info.direction = MPIREQ_DIRECTION_RECEIVE;
}

}  // namespace

int query(std::uint64_t handle, int how, mpireq_info* info) {
  if (track::gave_up) return MPIREQ_ERR_NOT_LOADED;
  if (how & MPIREQ_QUERY_FORTRAN) handle = from_fortran(static_cast<int>(handle));
  info->peer = info->tag = MPI_UNDEFINED;

  const track::Entry entry = track::handle_table.find(handle);
  if (handle == handle_bits(MPI_REQUEST_NULL)) {
    info->kind = MPIREQ_KIND_NULL;
  } else if (entry.is_shared()) {
    if (track::has_requests(entry.shared())) describe(entry.shared(), *info);
  } else if (const track::Request* request = entry.live(handle)) {
    describe(*request, *info);
  }
  info->flavor = mpireq_kind_flavor(info->kind);
  // For code that was loaded after MPI_Init, or that cannot carry the note. Asking about persistent
  // requests alone, as adopt() does, needs no stand-ins: they never share a value.
  const bool persistent =
      info->flavor == MPIREQ_FLAVOR_PERSISTENT || info->flavor == MPIREQ_FLAVOR_PARTITIONED;
  if ((how & MPIREQ_QUERY_DETAILS) && !persistent) identity_wanted = true;
  return MPIREQ_SUCCESS;
}

bool program_asks_for_details() {
  return std::ranges::any_of(runtime::Image::all(),
                             [](const auto& image) { return image.note("mpireq", 1).has_value(); });
}

}  // namespace mpireq::mpi
