// rma-range, at the origin. Only the target knows the size and the unit of its window, so most
// accesses are just recorded, and report/analyse/checks/rma_range.cpp compares them.
#pragma once

#include "interpose/mpi/windows.hpp"

namespace mpireq::checks::rma_range {

inline TargetType describe_target_type(MPI_Datatype type) {
  if (!mpi::is_valid_type(type)) return {};
  MPI_Count size = 0;
  MPI_Count lower = 0;
  MPI_Count extent = 0;
  MPI_Count true_extent = 0;
  mpi::direct.Type_size_x(type, &size);
  mpi::direct.Type_get_extent_x(type, &lower, &extent);
  mpi::direct.Type_get_true_extent_x(type, &lower, &true_extent);
  return {!mpi::predefined_name(type).empty(), size, extent, lower, lower + true_extent - 1};
}

inline MPI_Datatype target_type(const mpi::Operation& access) {
  return access.target_type.value_or(access.receive.type);
}

inline bool has_same_type(const AccessCache& cache, const event::Accessing& call) {
  return cache.type_handle == handle_bits(target_type(call.access)) &&
         cache.generation == object_generation;
}

inline bool has_same_place(const AccessCache& cache, const event::Accessing& call) {
  return cache.window == &call.window && cache.target == call.target &&
         cache.count == call.access.target_count;
}

inline const TargetType& remember(const event::Accessing& call, std::int64_t displacement) {
  if (!call.by.accesses) call.by.accesses = new AccessCache();
  AccessCache& cache = *call.by.accesses;
  if (unlikely(!has_same_type(cache, call))) {
    MPI_Datatype type = target_type(call.access);
    cache = {object_generation, handle_bits(type), describe_target_type(type)};
  }
  const bool goes_on = has_same_place(cache, call);
  cache.lowest = goes_on ? std::min(cache.lowest, displacement) : displacement;
  cache.highest = goes_on ? std::max(cache.highest, displacement) : displacement;
  cache.window = &call.window;
  cache.target = call.target;
  cache.count = call.access.target_count;
  return cache.type;
}

[[gnu::cold, gnu::noinline]] inline void report_negative(const SiteStats& by,
                                                         std::int64_t displacement) {
  record_misuse(Diagnostic{"rma-range"_check, by.site,
                           fmt::format("{} was given target_disp = {}, which is negative",
                                       by.routine().name, displacement),
                           "count from the start of the target's window; in Fortran, target_disp "
                           "must be of kind MPI_ADDRESS_KIND"}
                    .about(by));
}

[[gnu::noinline]] inline void record_access(const event::Accessing& call) {
  const auto& [by, access, window, target] = call;
  if (access.is_empty() || mpi::call_has_error()) return;
  const std::int64_t displacement = access.target_displacement.value_or(0);
  if (unlikely(displacement < 0) && !window.dynamic) return report_negative(by, displacement);
  const TargetType& type = remember(call, displacement);
  Span span{displacement, type.first_byte, type.last_byte};
  std::int64_t& moved = type.extent < 0 ? span.first : span.last;
  std::int64_t to_last_element = 0;
  if (type.size <= 0 ||
      __builtin_mul_overflow(access.target_count - 1, type.extent, &to_last_element) ||
      __builtin_add_overflow(moved, to_last_element, &moved)) {
    return;
  }
  // A rank that exposes nothing often passes a unit of 1, whatever the others pass.
  const bool by_type = !window.dynamic && window.size == 0 && type.is_predefined;
  record_reach(*by.cached[0].communicator, by, target, span, by_type ? type.size : window.unit);
}

struct Subscriber : AtLevel<Level::always> {
  static void on(const event::Accessing& call) {
    const AccessCache* cache = call.by.accesses;
    const std::int64_t displacement = call.access.target_displacement.value_or(0);
    const bool is_known = cache && displacement >= cache->lowest &&
                          displacement <= cache->highest && has_same_place(*cache, call) &&
                          has_same_type(*cache, call);
    if (unlikely(!is_known)) record_access(call);
  }
};

}  // namespace mpireq::checks::rma_range
