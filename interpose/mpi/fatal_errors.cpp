#include "interpose/mpi/fatal_errors.hpp"

#include <cstdio>
#include <cstdlib>
#include <cstring>

#include "interpose/mpi/intercept.hpp"
#include "interpose/runtime/image.hpp"
#include "interpose/track/modules.hpp"

namespace mpireq::mpi {
namespace {

int (*library_abort)(void*, int) = nullptr;
int (*library_print)(const char*, FILE*) = nullptr;

void fatal(int code) {
  int error_class = code;
  if (code > 0) real.Error_class(code, &error_class);
  guarded([&] { call_is_fatal(error_class); });
}

// Open MPI's handlers end in this, with an error class for a code.
int abort_heard(void* communicator, int code) {
  guarded([&] { call_is_fatal(code); });
  return library_abort(communicator, code);
}

// MPICH prints "Abort(CODE) on node ...: Fatal error in ..." as one string.
int print_heard(const char* text, FILE* stream) {
  constexpr std::string_view start = "Abort(";
  if (stream == stderr && std::string_view(text).starts_with(start) &&
      std::strstr(text, "Fatal error in ")) {
    fatal(static_cast<int>(std::strtol(text + start.size(), nullptr, 10)));
  }
  return library_print(text, stream);
}

}  // namespace

void watch_for_fatal_errors() {
  const auto library = runtime::Image::containing(track::mpi_library_address);
  if (!library) return;
  library->each_import([&](const runtime::Image::Import& import) {
    const auto redirect = [&](auto*& original, auto* listener) {
      // Not the import's own value: until its first use that leads to the dynamic linker, which
      // would then overwrite ours.
      original = reinterpret_cast<decltype(listener)>(as_library_sees(import.name.data()));
      if (original) library->redirect(import, reinterpret_cast<void*>(listener));
    };
    if (import.name == "ompi_mpi_abort") redirect(library_abort, abort_heard);
    if (import.name == "fputs" && built_on_mpich()) redirect(library_print, print_heard);
  });
}

}  // namespace mpireq::mpi
