// The files that code on a stack comes from, and whose code each is.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "interpose/runtime/image.hpp"
#include "interpose/runtime/mpi_libraries.hpp"
#include "interpose/track/intern_table.hpp"
#include "report/format/state_layout.hpp"

namespace mpireq::track {

enum class Owner : std::uint8_t {
  program,
  mpi,      // a call from here is MPI's own
  binding,  // MPI's Fortran or C++ library, which passes the program's calls on
  mpi4py,   // or the interpreter itself
  tool,
};

struct Module : state::Module, Interned {
  Owner owner = Owner::program;
};

// Any address within the MPI library.
inline const void* mpi_library_address = nullptr;

// Changes when a library has been unloaded, after which an address may mean other code.
inline constinit Relaxed<std::uint32_t> code_generation;

std::string program_path();
// Of those that are loaded now.
std::vector<runtime::Image> images_of(Owner owner);

// Once it has said yes, it no longer waits for the dynamic loader.
bool has_python();
const Module& python_function(std::string_view file, std::string_view function);

// One thread's memory of which file lies where.
class ModuleCache {
 public:
  // The frame of a return address.
  state::Frame frame(std::uintptr_t address);
  void clear() { known_.clear(); }

 private:
  struct Known {
    runtime::Image image;
    const Module* module;
  };
  std::vector<Known> known_;
};

inline Owner owner(const state::Frame& frame) {
  return frame.module ? static_cast<const Module*>(frame.module)->owner : Owner::program;
}

inline bool is_in_file(const state::Frame& frame, const auto& name_prefixes) {
  const std::string_view path = frame.module ? frame.module->path.data() : "";
  return runtime::begins_with_any(path.substr(path.rfind('/') + 1), name_prefixes);
}

// Or of its transports, or of mpireq.
inline bool is_of_mpi(const state::Frame& frame) {
  return owner(frame) == Owner::mpi || owner(frame) == Owner::tool ||
         is_in_file(frame, runtime::transport_files);
}

}  // namespace mpireq::track
