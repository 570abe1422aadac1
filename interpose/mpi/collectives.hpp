// Collectives that move data, in their blocking, nonblocking and persistent forms.
#pragma once

#include "interpose/mpi/collective_recorder.hpp"
#include "interpose/mpi/creation.hpp"

namespace mpireq::mpi {

int collective(const Routine& routine, Caller caller, const Collective& arguments, Forward forward);

// Checks the call, and records it in the site's stats and in its communicator's log.
void enter_collective(Scope& scope, const Collective& arguments);

inline bool repeats_checked_call(const Routine& /*routine*/, const track::SiteStats& stats,
                                 const Collective& arguments) {
  return likely(stats.collective) && likely(stats.collective->key == key_of(arguments));
}

inline bool takes_fast_path(const Routine& routine, const track::CallContext& context,
                            const Collective& arguments) {
  if (!repeats_checked_call(routine, *context.stats, arguments)) return false;
  const track::Communicator& communicator = *context.stats->cached[0].communicator;
  return likely(!communicator.order_unknown) &&
         likely(communicator.log->next_sequence() == communicator.collectives + 1);
}

// For the hot ones, which block and take no array of counts.
template <class From, class Call>
requires(!std::same_as<From, Caller>) int collective(const Routine& routine, From from,
                                                     const Collective& arguments, Call forward) {
  const auto before = [&](Scope& scope) {
    if (!scope.usual) return enter_collective(scope, arguments);
    track::Communicator& communicator = *scope.stats.cached[0].communicator;
    communicator.collectives += 1;
    scope.stats.last[0].tag = static_cast<std::int32_t>(communicator.collectives.own());
    communicator.log->add(*scope.stats.collective);
  };
  return intercept(routine, from, arguments, forward, before,
                   [&](Scope& scope) { posted(scope, nullptr); });
}

}  // namespace mpireq::mpi
