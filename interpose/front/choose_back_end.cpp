#include "interpose/front/choose_back_end.hpp"

#include <dirent.h>
#include <fcntl.h>
#include <unistd.h>

#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <string_view>
#include <utility>

#include "interpose/front/interface.hpp"

namespace mpireq::front {
namespace {

// Found at load time: the front's own name may be relative to a folder that the program leaves.
Path folder;

[[gnu::constructor(101)]] void find_folder() {
  if (!realpath(front_path(), folder.data())) return;
  char* name = std::strrchr(folder.data(), '/') + 1;
  std::snprintf(name, folder.end() - name, "mpireq");
}

// The library's routines that a back end lacks, and the other way round. Less is better.
using Mismatch = std::pair<std::size_t, std::size_t>;

// A damaged file comes last, so that it is named only if there is no other.
Mismatch mismatch_of(int listing, const char* name, std::span<void* const[2]> routines) {
  static std::array<char, 8192> start;
  const int file = openat(listing, name, O_RDONLY | O_NONBLOCK | O_CLOEXEC);
  const ssize_t length = read(file, start.data(), start.size());
  if (file >= 0) close(file);
  constexpr std::string_view mark = MPIREQ_WRAPPED_MARK;
  const std::string_view text(start.data(), length > 0 ? length : 0);
  const std::size_t at = text.find(mark);
  if (at == text.npos || text.size() - at < mark.size() + routines.size()) return {SIZE_MAX, 0};
  Mismatch mismatch;
  for (std::size_t routine = 0; routine < routines.size(); ++routine) {
    const bool wrapped = text[at + mark.size() + routine] == 'y';
    const bool present = routines[routine][profiling] != nullptr;
    mismatch.first += present && !wrapped;
    mismatch.second += wrapped && !present;
  }
  return mismatch;
}

}  // namespace

bool choose_back_end(const LoadedMpi& mpi, std::span<void* const[2]> routines, Path& chosen) {
  // A library that was loaded before us may call MPI from its own constructor.
  if (folder[0] == '\0') find_folder();
  DIR* listing = mpi.family ? opendir(folder.data()) : nullptr;
  if (!listing) return false;
  Mismatch best;
  bool found = false;
  while (const dirent* entry = readdir(listing)) {
    const std::string_view name = entry->d_name;
    if (!name.starts_with(mpi.family) || !name.ends_with(".so")) continue;
    const Mismatch mismatch = mismatch_of(dirfd(listing), entry->d_name, routines);
    if (found && mismatch > best) continue;
    if (found && mismatch == best && strverscmp(entry->d_name, basename(chosen.data())) < 0)
      continue;
    best = mismatch;
    found = std::snprintf(chosen.data(), chosen.size(), "%s/%s", folder.data(), entry->d_name) <
            static_cast<int>(chosen.size());
  }
  closedir(listing);
  return found;
}

}  // namespace mpireq::front
