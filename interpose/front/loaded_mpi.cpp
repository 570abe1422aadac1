#include "interpose/front/loaded_mpi.hpp"

#include <dlfcn.h>
#include <link.h>

#include <cctype>
#include <cstdlib>
#include <cstring>

namespace mpireq::front {
namespace {

Dl_info owner_of(const void* address) {
  Dl_info info{};
  dladdr(address, &info);
  return info;
}

Dl_info front() { return owner_of(reinterpret_cast<const void*>(&find_mpi)); }

// The name is copied out, since dlopen may not be called from within dl_iterate_phdr.
char* name_of_loaded_file(int index) {
  struct Search {
    int left;
    char* name;
  } search{index, nullptr};
  dl_iterate_phdr(
      [](dl_phdr_info* info, std::size_t, void* data) -> int {
        auto& found = *static_cast<Search*>(data);
        if (found.left-- == 0) found.name = strdup(info->dlpi_name);
        return found.left < 0;
      },
      &search);
  return search.name;
}

const char* family_of(void* library) {
  // MPICH has this routine under its own ABI too, where it answers -1.
  auto* abi_version = reinterpret_cast<int (*)(int*, int*)>(dlsym(library, "PMPI_Abi_get_version"));
  int major = -1;
  int minor = -1;
  if (abi_version && abi_version(&major, &minor) == 0 && major >= 1) return "mpiabi";
  if (dlsym(library, "ompi_mpi_comm_world")) return "openmpi";
  return dlsym(library, "MPIR_Dup_fn") ? "mpich" : nullptr;
}

// Its first clause, with single spaces: "MPICH Version: 4.0.2", "Open MPI v4.1.4".
void read_version(void* library, std::array<char, 128>& version) {
  static std::array<char, 32'768> text;  // four times the longest MPI_MAX_LIBRARY_VERSION_STRING
  auto* get = reinterpret_cast<int (*)(char*, int*)>(dlsym(library, "PMPI_Get_library_version"));
  int length = 0;
  if (!get || get(text.data(), &length) != 0) return;
  std::size_t used = 0;
  for (const char* at = text.data(); !std::strchr(",\n", *at) && used + 1 < version.size(); ++at) {
    const bool blank = std::isgraph(static_cast<unsigned char>(*at)) == 0;
    if (!blank || (used > 0 && version[used - 1] != ' ')) version[used++] = blank ? ' ' : *at;
  }
}

}  // namespace

void* find_elsewhere(const char* name) {
  void* found = dlsym(RTLD_NEXT, name);
  for (int index = 1; !found; ++index) {
    char* file = name_of_loaded_file(index);
    if (!file) break;
    void* library = dlopen(file, RTLD_LAZY | RTLD_NOLOAD);
    std::free(file);
    if (!library) continue;
    found = dlsym(library, name);
    if (found && owner_of(found).dli_fbase == front().dli_fbase) found = nullptr;
    if (!found) dlclose(library);
  }
  return found;
}

LoadedMpi find_mpi() {
  LoadedMpi mpi;
  // Every MPI has this, and no tool has a reason to define it.
  const void* marker = find_elsewhere("PMPI_Get_version");
  if (marker) mpi.library = dlopen(owner_of(marker).dli_fname, RTLD_LAZY | RTLD_NOLOAD);
  if (!mpi.library) return mpi;
  mpi.family = family_of(mpi.library);
  read_version(mpi.library, mpi.version);
  return mpi;
}

const char* front_path() { return front().dli_fname; }

}  // namespace mpireq::front
