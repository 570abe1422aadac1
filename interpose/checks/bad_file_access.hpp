// bad-argument, for a read or a write that the file's access mode forbids.
#pragma once

#include "interpose/mpi/invocation.hpp"

namespace mpireq::checks::bad_file_access {

struct Subscriber : AtLevel<Level::always> {
  static void on(const event::Calling& calling) {
    const mpi::Invocation& call = calling.call;
    if (!call.object || call.object->object != state::Object::file || current_call.misuse) return;
    if (!call.routine.is(trait::sends | trait::receives)) return;
    const std::uint64_t handle = call.handle(*call.find(mpi::Role::file));
    const ObjectHandle* record = mpi::find_handle(mpi::Role::file, handle);
    if (!record || !record->is_live()) return;
    int mode = 0;
    mpi::direct.File_get_amode(mpi::handle_from<MPI_File>(handle), &mode);
    const bool writes = call.routine.is(trait::sends);
    if ((mode & (writes ? MPI_MODE_RDONLY : MPI_MODE_WRONLY)) == 0) return;
    Diagnostic diagnostic{
        "bad-argument"_check, &current_site(),
        fmt::format("{} was given a file that was opened with {}", call.routine.name,
                    writes ? "MPI_MODE_RDONLY" : "MPI_MODE_WRONLY"),
        "open the file with MPI_MODE_RDWR"};
    diagnostic.related = {{"opened", call.object->site}};
    record_misuse(diagnostic);
  }
};

}  // namespace mpireq::checks::bad_file_access
