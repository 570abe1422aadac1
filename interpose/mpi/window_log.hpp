// What the event log says of windows: their memory, their synchronization and each access.
#pragma once

#include <array>
#include <vector>

#include "interpose/mpi/windows.hpp"
#include "interpose/track/buffers/window_memory.hpp"
#include "interpose/track/event_log.hpp"

namespace mpireq::mpi {

// Of one call, which need not be on a window. Only the put functions run under the log's lock.
class WindowEntries {
 public:
  WindowEntries(const track::SiteStats& stats, const Operation& arguments);

  void put_synchronization(track::LogWriter& log) const;
  // Once MPI has accepted the call.
  void find_access();
  void put_access(track::LogWriter& log) const;

 private:
  const track::SiteStats& stats_;
  const Operation& arguments_;
  track::Communicator* object_;  // null unless it is a window
  track::Footprint target_bytes_, origin_bytes_, result_bytes_;
  const track::Signature* signature_ = nullptr;
  std::uint32_t basic_bytes_ = 0;
};

struct WindowLog : AtLevel<Level::always> {
  template <one_of<calls::Win_create, calls::Win_create_c> Call>
  static void on(const event::After<Call>& call) {
    made(*call.win, call.base, call.size, call.disp_unit, false);
  }
  template <one_of<calls::Win_allocate, calls::Win_allocate_c, calls::Win_allocate_shared,
                   calls::Win_allocate_shared_c>
                Call>
  static void on(const event::After<Call>& call) {
    made(*call.win, *static_cast<void**>(call.baseptr), call.size, call.disp_unit,
         one_of<Call, calls::Win_allocate_shared, calls::Win_allocate_shared_c>);
  }
  static void on(const event::After<calls::Win_create_dynamic>& call) {
    made(*call.win, nullptr, 0, 1, false);
  }
  static void on(const event::After<calls::Win_attach>& call);
  static void on(const event::Before<calls::Win_detach>& call) { withdraw(call.win, call.base); }
  static void on(const event::Before<calls::Win_free>& call) {
    if (call.win) withdraw(*call.win, std::nullopt);
  }
  static void on(const event::Before<calls::Win_sync>& /*unused*/) {
    if (track::checking && track::logging) track::log_memory_sync();
  }
  static void on(const event::Checking<calls::Win_post>& call) {
    if (track::logging) remember_group(call.win, call.group, format::post_tag);
  }
  static void on(const event::Checking<calls::Win_start>& call) {
    if (track::logging) remember_group(call.win, call.group, format::complete_tag);
  }

 private:
  static void made(MPI_Win handle, const void* base, std::int64_t size, std::int64_t unit,
                   bool is_shared);
  static void withdraw(MPI_Win handle, std::optional<const void*> base);
  static void remember_group(MPI_Win handle, MPI_Group group, int tag);
};

}  // namespace mpireq::mpi
