// Where the bytes of a datatype lie, worked out from how it was made.
#pragma once

#include "interpose/check_mode/footprint.hpp"
#include "interpose/check_mode/layer.hpp"

namespace mpireq::check_mode {

struct Layout {
  Footprint bytes;
  std::int64_t extent = 0;

  // Adds `count` elements, from element `first` of `buffer` on.
  void add_to(Footprint& footprint, const void* buffer, std::int64_t count,
              std::int64_t first = 0) const;
};

// Valid until the type is freed. Empty for a handle that may be no datatype.
const Layout& layout_of(MPI_Datatype type);

}  // namespace mpireq::check_mode
