// The threads of this process, by the kernel's ids.
#pragma once

#include <sys/types.h>

#include <cstdint>
#include <vector>

namespace mpireq::runtime {

// 0 if it cannot be told.
std::uint64_t count_threads();

std::vector<pid_t> other_threads();

std::uint64_t count_alive(const std::vector<pid_t>& threads);

}  // namespace mpireq::runtime
