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
bool mpich = false;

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
  const bool handles_are_objects = true;
#else
  mpich = sizeof(MPI_Request) == sizeof(int) || std::strstr(front.library_version, "MPICH");
  const bool handles_are_objects = mpich && std::is_pointer_v<MPI_Request>;
#endif
  // Neither library's request objects are smaller than 128 bytes.
  track::handle_table.set_shift(handles_are_objects ? 7 : 0);
  return real.Wait && MPI_REQUEST_NULL;
}

bool built_on_mpich() { return mpich; }

bool is_predefined(MPI_Datatype handle) {
  static const MPI_Datatype all[] = {
#define ROUTINE(member, name)
#define OBJECT(name)
#define DATATYPE(name) name,
#include "library_contents.inc"
  };
  // A type that this library lacks is one or the other of these.
  return handle && handle != MPI_DATATYPE_NULL && std::ranges::find(all, handle) != std::end(all);
}

}  // namespace mpireq::mpi
