#include "interpose/track/callers.hpp"

#include <algorithm>
#include <vector>

namespace mpireq::track {
namespace {

using runtime::Image;

struct Neighbour {
  std::string_view routine;
  Image tool;
};

std::vector<Neighbour>& neighbours = *new std::vector<Neighbour>;

// A callback that ends in a call to MPI may leave no frame, and then MPI seems to call itself. But
// MPI uses the PMPI_ names, save for the few others that its list of imports shows.
bool made_by_mpi(const Routine& routine, Caller caller, std::uintptr_t address) {
  if (profiling_caller() == caller.return_address) return true;
  const auto image = Image::containing(reinterpret_cast<const void*>(address - 1));
  return image && image->imports(routine.name);
}

}  // namespace

void add_neighbour(std::string_view routine, const Image& tool) {
  neighbours.push_back({routine, tool});
}

bool SiteStart::is_at(std::uintptr_t address, Owner owner) {
  if (owner == Owner::binding) {
    programs_call_ = true;
    return false;
  }
  if (owner == Owner::tool) return false;
  if (owner == Owner::mpi) {
    if (programs_call_) return false;
    programs_call_ = !passed_neighbour_ && !made_by_mpi(routine_, caller_, address);
    return !programs_call_;
  }
  const bool in_neighbour = std::ranges::any_of(neighbours, [&](const Neighbour& each) {
    return each.routine == routine_.name && each.tool.contains(address - 1);
  });
  passed_neighbour_ |= in_neighbour;
  return !in_neighbour;
}

}  // namespace mpireq::track
