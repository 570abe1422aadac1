// Checksums of the program's memory, which may be a device's, or gone.
#pragma once

#include <cstdint>

#include "interpose/track/buffers/footprint.hpp"

namespace mpireq::track {

// 0 if the host cannot read all of it.
std::uint64_t checksum(const Footprint& bytes);

// After the process has mapped, unmapped or protected memory.
void forget_readable_pages();

}  // namespace mpireq::track
