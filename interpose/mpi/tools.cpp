#include "interpose/mpi/tools.hpp"

#include <algorithm>

#include "interpose/mpi/routing.hpp"
#include "interpose/runtime/hash.hpp"
#include "interpose/track/modules.hpp"

namespace mpireq::mpi {

using runtime::Image;

const Tool* Tools::at(const void* definition) {
  const auto image = Image::containing(definition);
  if (!image || image->contains(runtime::bits(track::mpi_library_address)) ||
      image->contains(runtime::bits(front_.jumps))) {
    return nullptr;
  }
  const auto [place, is_new] = known_.try_emplace(image->begin(), Tool{.image = *image});
  Tool& tool = place->second;
  if (is_new) {
    image->each_import([&](const Image::Import& import) { tool.imports.insert(import.name); });
    tool.calls_us = std::ranges::any_of(bindings, [&](const Binding& binding) {
      return binding.routine && tool.imports.contains(front_.names[binding.routine->number]);
    });
  }
  return &tool;
}

}  // namespace mpireq::mpi
