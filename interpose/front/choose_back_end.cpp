#include "interpose/front/choose_back_end.hpp"

#include <dirent.h>

#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <string_view>

namespace mpireq::front {
namespace {

// Found at load time: the front's own name may be relative to a folder that the program leaves.
Path folder;

[[gnu::constructor(101)]] void find_folder() {
  if (!realpath(front_path(), folder.data())) return;
  char* name = std::strrchr(folder.data(), '/') + 1;
  std::snprintf(name, folder.end() - name, "mpireq");
}

using Version = std::array<long, 3>;

Version first_version_in(const char* text) {
  Version version{};
  text += std::strcspn(text, "0123456789");
  for (long& part : version) {
    char* end = nullptr;
    part = std::strtol(text, &end, 10);
    if (*end != '.') break;
    text = end + 1;
  }
  return version;
}

}  // namespace

bool choose_back_end(const LoadedMpi& mpi, Path& chosen) {
  // A library that was loaded before us may call MPI from its own constructor.
  if (folder[0] == '\0') find_folder();
  DIR* listing = mpi.family ? opendir(folder.data()) : nullptr;
  if (!listing) return false;
  const Version wanted = first_version_in(mpi.version.data());
  Version best{};
  bool found = false;
  while (const dirent* entry = readdir(listing)) {
    const std::string_view name = entry->d_name;
    if (!name.starts_with(mpi.family) || !name.ends_with(".so")) continue;
    const Version version = first_version_in(entry->d_name);
    const bool better = best > wanted ? version < best : version > best && version <= wanted;
    if (found && !better) continue;
    best = version;
    found = std::snprintf(chosen.data(), chosen.size(), "%s/%s", folder.data(), entry->d_name) <
            static_cast<int>(chosen.size());
  }
  closedir(listing);
  return found;
}

}  // namespace mpireq::front
