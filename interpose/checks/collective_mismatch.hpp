// collective-mismatch is the viewer's check. This adds what no handler knows: the other arguments
// that all members must share, and which calls MPI refused.
#pragma once

#include <fmt/ranges.h>

#include "interpose/mpi/calls.hpp"
#include "interpose/mpi/collective_recorder.hpp"
#include "interpose/track/findings.hpp"

namespace mpireq::checks::collective_mismatch {

namespace calls = mpi::calls;
using event::Before;
using mpi::one_of;

template <class Call, class... Values>
void share(const Before<Call>& /*call*/, fmt::format_string<const Values&...> words,
           const Values&... values) {
  mpi::expect_setting(Call::routine, fmt::format(words, values...));
}

// "2,3", or for logical values "1,0".
inline std::string list(const int* values, int count, bool logical) {
  std::string shown;
  for (int at = 0; values && at < count && !current_call.misuse; ++at) {
    shown += fmt::format("{}{}", at == 0 ? "" : ",", logical ? values[at] != 0 : values[at]);
  }
  return shown;
}

struct Subscriber : AtLevel<Level::always> {
  static void on(const Before<calls::File_open>& call) { share(call, "amode = {}", call.amode); }
  template <one_of<calls::File_set_size, calls::File_preallocate> Call>
  static void on(const Before<Call>& call) {
    share(call, "size = {}", call.size);
  }
  static void on(const Before<calls::File_set_atomicity>& call) {
    share(call, "flag = {}", call.flag != 0);
  }
  static void on(const Before<calls::File_seek_shared>& call) {
    share(call, "offset = {}, whence = {}", call.offset, call.whence);
  }
  static void on(const Before<calls::Intercomm_create>& call) {
    share(call, "local_leader = {}", call.local_leader);
  }
  template <
      one_of<calls::Comm_accept, calls::Comm_connect, calls::Comm_spawn, calls::Comm_spawn_multiple>
          Call>
  static void on(const Before<Call>& call) {
    share(call, "root = {}", call.root);
  }
  static void on(const Before<calls::Cart_create>& call) {
    share(call, "dims = {{{}}}, periods = {{{}}}", list(call.dims, call.ndims, false),
          list(call.periods, call.ndims, true));
  }
  static void on(const Before<calls::Cart_sub>& call) {
    const Communicator* grid =
        find_communicator(state::Object::communicator, handle_bits(call.comm));
    share(call, "remain_dims = {{{}}}", list(call.remain_dims, grid ? grid->sources / 2 : 0, true));
  }

  // If any member gives one of these two assertions, all must.
  static void on(const Before<calls::Win_fence>& call) {
    constexpr std::array<std::string_view, 4> words{"no MPI_MODE_NOPRECEDE or MPI_MODE_NOSUCCEED",
                                                    "MPI_MODE_NOPRECEDE", "MPI_MODE_NOSUCCEED",
                                                    "MPI_MODE_NOPRECEDE | MPI_MODE_NOSUCCEED"};
    mpi::expect_setting(calls::Win_fence::routine,
                        words[((call.assert& MPI_MODE_NOPRECEDE) != 0) +
                              2 * ((call.assert& MPI_MODE_NOSUCCEED) != 0)]);
  }

  // A call that failed in these ways has taken its place in the order; a file fails to open on all
  // ranks together. After any other failure, it is not known which later calls belong together.
  static void on(const event::CallFailed& failure) {
    const auto& [call, error_class, fatal] = failure;
    const SiteStats& stats = call.site_stats();
    Communicator* communicator = stats.cached[0].communicator;
    if (fatal || !stats.routine().is(trait::collective) || !communicator) return;
    const int took_place[] = {MPI_ERR_TRUNCATE,     MPI_ERR_OTHER,       MPI_ERR_NOT_SAME,
                              MPI_ERR_NO_SUCH_FILE, MPI_ERR_FILE_EXISTS, MPI_ERR_ACCESS};
    if (std::ranges::count(took_place, error_class) != 0) return;
    if (!std::exchange(communicator->order_unknown, true) && communicator->log) {
      communicator->log->take_back_latest();
    }
  }
};

}  // namespace mpireq::checks::collective_mismatch
