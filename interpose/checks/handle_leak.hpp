// handle-leak: communicators, datatypes and their like that one line made, and that were not freed.
#pragma once

#include <map>

#include "interpose/mpi/invocation.hpp"
#include "interpose/runtime/errno_and_cancel_guard.hpp"

namespace mpireq::checks::handle_leak {

// Programs keep a few until they end, which does no harm.
inline constexpr std::int64_t many = 100;

struct Held {
  const state::Site* site;
  mpi::Role role;
  std::int64_t count;

  std::string things() const {
    return fmt::format("{} {}{}", count, mpi::noun(role), count == 1 ? "" : "s");
  }
};

inline std::vector<Held> live_handles() {
  std::map<std::pair<const state::Site*, mpi::Role>, std::int64_t> counts;
  for (const ObjectHandle* each = newest_handle; each; each = each->older) {
    const auto role = static_cast<mpi::Role>(each->kind);
    if (role > mpi::Role::info || !each->made_by || !mpi::find_handle(role, each->key)) continue;
    if (each->is_live()) counts[{each->made_by, role}] += each->references;
  }
  std::vector<Held> held;
  for (const auto& [key, count] : counts) held.push_back({key.first, key.second, count});
  return held;
}

struct Subscriber : AtLevel<Level::always> {
  static void on(const event::Finalized& /*unused*/) {
    for (const Held& held : live_handles()) {
      if (held.count < many && !checking) continue;
      state::Finding* finding =
          record({"handle-leak"_check, held.site,
                  fmt::format("{} that this call made {} never freed", held.things(),
                              held.count == 1 ? "was" : "were")});
      if (finding) finding->count = held.count;
    }
  }

  // MPI has a limited supply of communicators, and each window and file takes one.
  static void on(const event::CallFailed& failure) {
    const Routine& routine = failure.call.routine();
    const bool out_of_resources = failure.error_class == MPI_ERR_OTHER ||
                                  failure.error_class == MPI_ERR_INTERN ||
                                  failure.error_class == MPI_ERR_NO_MEM;
    if (routine.action < Action::copy || !out_of_resources || current_call.misuse) return;
    std::vector<Held> held = live_handles();
    std::erase_if(held, [](const Held& each) { return each.role > mpi::Role::file; });
    const auto most = std::ranges::max_element(held, {}, &Held::count);
    if (most == held.end() || most->count < many) return;
    Diagnostic diagnostic{
        "handle-leak"_check, failure.call.site_stats().site,
        fmt::format("{} failed, most likely because {} that one call made were never freed",
                    routine.name, most->things())};
    diagnostic.related = {{"created", most->site}};
    record_misuse(diagnostic);
  }
};

}  // namespace mpireq::checks::handle_leak
