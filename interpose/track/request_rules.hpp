// Which requests accept which routines.
#pragma once

#include "interpose/track/request.hpp"

namespace mpireq::track::rules {

// In which states a request accepts an action.
enum States : std::uint8_t { never = 0, active = 1, inactive = 2, always = 3 };

struct Rule {
  int kind;
  std::uint32_t only_with;  // a trait of the creating routine, or 0
  std::array<States, 6> by_action;
};

// From MPI 4.1 and 5.0, whatever a library lets pass. The first row that fits counts.
// clang-format off
inline constexpr Rule table[] = {
  //                                                     start     cancel  free      ready   arrived complete
  {MPIREQ_KIND_ISEND,                 0,                 {never,    active, always,   never,  never,  never}},
  {MPIREQ_KIND_IRECV,                 0,                 {never,    active, always,   never,  never,  never}},
  {MPIREQ_KIND_ISENDRECV,             0,                 {never,    active, always,   never,  never,  never}},
  {MPIREQ_KIND_COLLECTIVE,            0,                 {never,    never,  never,    never,  never,  never}},
  {MPIREQ_KIND_RMA,                   0,                 {never,    never,  never,    never,  never,  never}},
  {MPIREQ_KIND_IO,                    trait::collective, {never,    never,  never,    never,  never,  never}},
  {MPIREQ_KIND_IO,                    0,                 {never,    active, always,   never,  never,  never}},
  {MPIREQ_KIND_FLUSH,                 0,                 {never,    active, always,   never,  never,  never}},
  {MPIREQ_KIND_PERSISTENT,            0,                 {inactive, active, always,   never,  never,  never}},
  {MPIREQ_KIND_PERSISTENT_COLLECTIVE, 0,                 {inactive, never,  inactive, never,  never,  never}},
  {MPIREQ_KIND_PARTITIONED,           trait::sends,      {inactive, never,  inactive, active, never,  never}},
  {MPIREQ_KIND_PARTITIONED,           0,                 {inactive, never,  inactive, never,  always, never}},
  {MPIREQ_KIND_GENERALIZED,           0,                 {never,    active, always,   never,  never,  always}},
};
// clang-format on

inline States states_for(Action action, int kind, std::uint32_t traits) {
  for (const Rule& rule : table) {
    if (rule.kind == kind && (traits & rule.only_with) == rule.only_with) {
      return rule.by_action.at(static_cast<int>(action) - static_cast<int>(Action::start));
    }
  }
  return always;
}

inline bool accepts(const Request& request, Action action) {
  const States now = request.has(state::flag::doubtful) ? always
                     : request.active()                 ? active
                                                        : inactive;
  return (states_for(action, request.routine().kind, request.routine().traits) & now) != 0;
}

}  // namespace mpireq::track::rules
