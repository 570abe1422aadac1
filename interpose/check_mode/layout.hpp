// Where the bytes of a datatype lie, worked out from how it was made.
#pragma once

#include "interpose/check_mode/footprint.hpp"
#include "interpose/check_mode/layer.hpp"

namespace mpireq::check_mode {

// Adds `count` elements, from element `first` of `buffer` on. Adds nothing for a handle that may be
// no datatype.
void add_elements(Footprint& footprint, const void* buffer, MPI_Datatype type, std::int64_t count,
                  std::int64_t first = 0);

}  // namespace mpireq::check_mode
