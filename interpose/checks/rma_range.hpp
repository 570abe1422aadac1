// rma-range, at the origin. Only the target knows the size and the unit of its window, so most
// accesses are just recorded, and report/analyse/checks/rma_range.cpp compares them.
#pragma once

#include "interpose/mpi/windows.hpp"

namespace mpireq::checks::rma_range {

[[gnu::noinline]] inline void describe_target_type(SiteStats& by, MPI_Datatype type) {
  if (!by.target_type) by.target_type = new TargetType();
  TargetType& shape = *by.target_type;
  shape = {handle_bits(type), object_generation};
  if (!mpi::is_valid_type(type)) return;
  MPI_Count size = 0;
  MPI_Count lower = 0;
  MPI_Count extent = 0;
  MPI_Count true_extent = 0;
  mpi::direct.Type_size_x(type, &size);
  mpi::direct.Type_get_extent_x(type, &lower, &extent);
  mpi::direct.Type_get_true_extent_x(type, &lower, &true_extent);
  shape.is_predefined = !mpi::predefined_name(type).empty();
  shape.size = size;
  shape.extent = extent;
  shape.first_byte = lower;
  shape.last_byte = lower + true_extent - 1;
}

inline const TargetType& target_type(SiteStats& by, MPI_Datatype type) {
  const TargetType* known = by.target_type;
  if (unlikely(!known || known->handle != handle_bits(type) ||
               known->generation != object_generation)) {
    describe_target_type(by, type);
  }
  return *by.target_type;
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

struct Subscriber : AtLevel<Level::always> {
  static void on(const event::Entering<mpi::Operation>& entering) {
    const auto& [by, access] = entering;
    const Window* window = mpi::accessed_window(entering);
    if (!window || access.is_empty()) return;
    const std::int64_t displacement = access.target_displacement.value_or(0);
    if (unlikely(displacement < 0) && !window->dynamic) return report_negative(by, displacement);
    const TargetType& type = target_type(by, access.target_type.value_or(access.receive.type));
    Span span{displacement, type.first_byte, type.last_byte};
    std::int64_t& moved = type.extent < 0 ? span.first : span.last;
    std::int64_t to_last_element = 0;
    if (type.size <= 0 ||
        __builtin_mul_overflow(access.target_count - 1, type.extent, &to_last_element) ||
        __builtin_add_overflow(moved, to_last_element, &moved)) {
      return;
    }
    // A rank that exposes nothing often passes a unit of 1, whatever the others pass.
    const bool by_type = !window->dynamic && window->size == 0 && type.is_predefined;
    record_reach(*by.cached[0].communicator, by, access.target.value_or(0), span,
                 by_type ? type.size : window->unit);
  }
};

}  // namespace mpireq::checks::rma_range
