#include "interpose/mpi/library.hpp"

#include <dlfcn.h>

#include <algorithm>
#include <cstring>

#include "interpose/track/handle_table.hpp"
#include "interpose/track/modules.hpp"

namespace mpireq::mpi {
namespace {

struct Symbol {
  const char* name;
  std::size_t offset;
  bool object;
};

constexpr Symbol symbols[] = {
#define ROUTINE(member, name) {#name, offsetof(Library, member), false},
#define OBJECT(name) {#name, offsetof(Library, name), true},
#define DATATYPE(name)
#include "library_contents.inc"
};

void* library = nullptr;

}  // namespace

void* as_library_sees(const char* name) {
  void* global = dlsym(RTLD_DEFAULT, name);
  return global ? global : dlsym(library, name);
}

void* find_routine(const char* name) { return dlsym(library, name); }

bool load_library(const front::Front& front) {
  library = front.library;
  for (const Symbol& symbol : symbols) {
    // A program has its own copy of each object that it names, and the library then uses that one.
    void* address = symbol.object ? as_library_sees(symbol.name) : dlsym(library, symbol.name);
    std::memcpy(reinterpret_cast<char*>(&real) + symbol.offset, &address, sizeof address);
  }
  direct = real;
  track::mpi_library_address = reinterpret_cast<const void*>(real.Get_version);
#ifdef OPEN_MPI
  runtime::mpi_behaviour = runtime::open_mpi;
#else
  if (sizeof(MPI_Request) == sizeof(int) || std::strstr(front.library_version, "MPICH")) {
    runtime::mpi_behaviour = runtime::mpich;
  }
#endif
  const bool large = std::is_pointer_v<MPI_Request> && runtime::mpi_behaviour.has_large_requests;
  track::handle_table.set_shift(large ? 7 : 0);
  return real.Wait && MPI_REQUEST_NULL;
}

MPI_Request request_from_fortran(int handle) {
#if defined(OPEN_MPI)
  return real.Request_f2c(handle);
#elif defined(MPI_ABI_VERSION) && !defined(MPICH_VERSION)
  return real.Request_fromint(handle);
#else
  return handle;
#endif
}

[[gnu::noinline]] std::string_view predefined_name(MPI_Datatype handle) {
  using Named = std::pair<MPI_Datatype, std::string_view>;
  static const Named all[] = {
#define ROUTINE(member, name)
#define OBJECT(name)
#define DATATYPE(name) {name, #name},
#include "library_contents.inc"
  };
  // A type that this library lacks is one or the other of these.
  if (!handle || handle == MPI_DATATYPE_NULL) return "";
  const Named* found = std::ranges::find(all, handle, &Named::first);
  return found == std::end(all) ? "" : found->second;
}

}  // namespace mpireq::mpi
