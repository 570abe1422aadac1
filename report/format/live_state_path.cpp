#include "report/format/live_state_path.hpp"

#include <fmt/format.h>
#include <unistd.h>

#include <algorithm>

namespace mpireq::format {

std::string live_state_folder() { return fmt::format("/dev/shm/mpireq-{}", geteuid()); }

std::string live_state_path(std::string_view job, std::int64_t rank, std::uint64_t start_unix_ns) {
  std::string name = fmt::format("rank-{}.{}.{}.state", rank, job, start_unix_ns);
  std::ranges::replace(name, '/', '_');
  return fmt::format("{}/{}", live_state_folder(), name);
}

}  // namespace mpireq::format
