#include "interpose/mpi/window_log.hpp"

#include "interpose/mpi/type_contents.hpp"

namespace mpireq::mpi {
namespace {

using format::AccessKind;
using track::LogEntry;

track::Communicator* logged_window(MPI_Win handle) {
  if (!track::checking || !track::logging) return nullptr;
  return track::find_communicator(state::Object::window, handle_bits(handle));
}

AccessKind kind_of(const Routine& routine, const Operation& access) {
  if (access.op == MPI_NO_OP) return AccessKind::atomic_read;
  if (!routine.is(trait::sends)) return AccessKind::read;
  return access.op || routine.is(trait::receives) ? AccessKind::atomic_write : AccessKind::write;
}

}  // namespace

WindowEntries::WindowEntries(const track::SiteStats& stats, const Operation& arguments)
    : stats_(stats),
      arguments_(arguments),
      object_(arguments.window ? stats.cached[0].communicator : nullptr) {
  if (object_ && !object_->window) object_ = nullptr;
}

void WindowEntries::put_synchronization(track::LogWriter& log) const {
  const Action action = stats_.routine().action;
  if (!object_ || action == Action::none || arguments_.target == MPI_PROC_NULL) return;
  const std::uint32_t window = log.number_of(object_);
  log.put<LogEntry::synchronize>(window, arguments_.target.value_or(format::any),
                                 arguments_.lock_type == MPI_LOCK_EXCLUSIVE);
  if (action < Action::post_epoch || action > Action::wait_epoch) return;
  const bool exposes = action == Action::post_epoch || action == Action::wait_epoch;
  const bool opens = action == Action::post_epoch || action == Action::start_epoch;
  const int tag = opens ? format::post_tag : format::complete_tag;
  for (const int peer :
       object_->window->groups[exposes ? format::post_tag : format::complete_tag]) {
    exposes == opens ? log.put<LogEntry::send>(window, peer, tag, 0, 0)
                     : log.put<LogEntry::receive>(window, peer, tag, 0, 0);
  }
}

void WindowEntries::find_access() {
  if (!track::checking || !object_ || !accessed_window(stats_, arguments_)) return;
  const MPI_Datatype type = arguments_.target_type.value_or(arguments_.receive.type);
  add_elements(target_bytes_, nullptr, type, arguments_.target_count);
  if (kind_of(stats_.routine(), arguments_) >= AccessKind::atomic_read) {
    signature_ = signature_of(type);
    basic_bytes_ = outline_of(type).basic_bytes;
  }
  const auto add = [](track::Footprint& bytes, const Part& part) {
    add_elements(bytes, part.buffer, part.type, part.count);
  };
  if (stats_.routine().is(trait::sends) && arguments_.is_significant(arguments_.send)) {
    add(origin_bytes_, arguments_.send);
  }
  if (stats_.routine().is(trait::receives)) add(result_bytes_, arguments_.receive);
}

// Even with no bytes, since an atomic operation may order others.
void WindowEntries::put_access(track::LogWriter& log) const {
  if (!track::checking || !object_ || !accessed_window(stats_, arguments_)) return;
  const std::uint32_t window = log.number_of(object_);
  const std::uint32_t signature = log.number_of(signature_);
  track::put_blocks(log, target_bytes_, 0);
  log.put<LogEntry::remote_access>(window, arguments_.target.value_or(0),
                                   arguments_.target_displacement.value_or(0),
                                   kind_of(stats_.routine(), arguments_), signature, basic_bytes_);
  track::put_origin_access(log, origin_bytes_, AccessKind::read);
  track::put_origin_access(log, result_bytes_, AccessKind::write);
}

void WindowLog::made(MPI_Win handle, const void* base, std::int64_t size, std::int64_t unit,
                     bool is_shared) {
  track::Communicator* object = logged_window(handle);
  if (!object) return;
  {
    track::LogWriter log;
    log.put<LogEntry::window>(log.number_of(object), unit, is_shared);
  }
  track::add_window_memory(*object, base, size, base);
}

void WindowLog::on(const event::After<calls::Win_attach>& call) {
  if (auto* object = logged_window(call.win)) {
    track::add_window_memory(*object, call.base, call.size, nullptr);
  }
}

void WindowLog::withdraw(MPI_Win handle, std::optional<const void*> base) {
  if (const auto* object = logged_window(handle)) track::remove_window_memory(*object, base);
}

void WindowLog::remember_group(MPI_Win handle, MPI_Group group, int tag) {
  if (track::Window* window = find_window(handle)) window->groups.at(tag) = ranks_in(handle, group);
}

}  // namespace mpireq::mpi
