#include "interpose/track/callers.hpp"

#include <dlfcn.h>

#include <algorithm>
#include <vector>

#include "interpose/runtime/never_destroyed.hpp"

namespace mpireq::track {
namespace {

using runtime::Image;

struct ToolWrapper {
  std::string_view routine;
  Image tool;
  std::uintptr_t wrapper;  // its definition of the routine
  std::size_t wrapper_size;
};

auto&& tool_wrappers = runtime::NeverDestroyed<std::vector<ToolWrapper>>().value;

// A callback that ends in a call to MPI may leave no frame, and then MPI seems to call itself. But
// MPI uses the PMPI_ names, save for the few others that its list of imports shows.
bool made_by_mpi(const Routine& routine, Caller caller, std::uintptr_t address) {
  if (profiling_caller() == caller.return_address) return true;
  const auto image = Image::containing(reinterpret_cast<const void*>(address - 1));
  return image && image->imports(routine.name);
}

}  // namespace

void add_tool_wrapper(std::string_view routine, const Image& tool, const void* definition) {
  Dl_info info{};
  void* symbol = nullptr;
  dladdr1(definition, &info, &symbol, RTLD_DL_SYMENT);
  tool_wrappers.push_back({routine, tool, reinterpret_cast<std::uintptr_t>(definition),
                           symbol ? static_cast<const ElfW(Sym)*>(symbol)->st_size : 0});
}

bool SiteStart::is_at(std::uintptr_t address, Owner owner) {
  if (owner == Owner::binding) {
    programs_call_ = true;
    return false;
  }
  if (owner == Owner::tool) return false;
  if (owner == Owner::mpi) {
    if (programs_call_) return false;
    programs_call_ = !passed_tool_ && !made_by_mpi(routine_, caller_, address);
    return !programs_call_;
  }
  const auto other = std::ranges::find_if(tool_wrappers, [&](const ToolWrapper& each) {
    return each.routine == routine_.name && each.tool.contains(address - 1);
  });
  // A tool that calls its own wrapper makes that call for itself.
  if (other == tool_wrappers.end() || other->tool.begin() == left_tool_) return true;
  if (address - 1 - other->wrapper < other->wrapper_size) {
    left_tool_ = other->tool.begin();
  }
  passed_tool_ = true;
  return false;
}

}  // namespace mpireq::track
