#include "interpose/front/loaded_mpi.hpp"

#include <dlfcn.h>

#include "interpose/runtime/image.hpp"

namespace mpireq::front {
namespace {

using runtime::Image;

// The test may well come before the first call.
[[gnu::constructor]] void withdraw_at_start() {
  withdraw_absent_routines(nullptr);
  dlerror();
}

}  // namespace

void withdraw_absent_routines(void* mpi) {
  const auto front = Image::containing(reinterpret_cast<const void*>(&withdraw_at_start));
  for (std::size_t index = 0; const auto image = Image::at(index); ++index) {
    image->each_import([&](const Image::Import& import) {
      const bool routine = import.name.starts_with("MPI") || import.name.starts_with("PMPI");
      if (!import.weak || !routine || !front ||
          !front->contains(reinterpret_cast<std::uintptr_t>(*import.place))) {
        return;
      }
      const char* name = import.name.data();
      if (!dlsym(RTLD_NEXT, name) && !(mpi && dlsym(mpi, name))) image->redirect(import, nullptr);
    });
  }
}

}  // namespace mpireq::front
