#include "interpose/track/modules.hpp"

#include <dlfcn.h>
#include <fmt/format.h>
#include <sys/stat.h>

#include <filesystem>
#include <fstream>

#include "interpose/runtime/hash.hpp"
#include "interpose/track/arena.hpp"

namespace mpireq::track {
namespace {

using runtime::Image;

InternTable<Module, 8> all_modules;

std::string without_deleted(std::string path) {
  constexpr std::string_view mark = " (deleted)";
  if (path.ends_with(mark)) path.resize(path.size() - mark.size());
  return path;
}

// The kernel's name for it: the one that it was opened by may be relative to a folder since left.
std::string path_of(const Image& image) {
  if (image.name().starts_with('/')) return std::string(image.name());
  std::ifstream maps("/proc/self/maps");
  for (std::string line; std::getline(maps, line);) {
    const std::size_t path = line.find('/');
    if (path != std::string::npos && image.contains(std::stoull(line, nullptr, 16))) {
      return without_deleted(line.substr(path));
    }
  }
  return std::string(image.name());
}

Owner owner_of(const Image& image, std::string_view path) {
  if (image.contains(runtime::bits(mpi_library_address))) return Owner::mpi;
  if (image.contains(runtime::bits(&all_modules))) return Owner::tool;
  const std::string_view name = path.substr(path.rfind('/') + 1);
  for (const char* prefix : {"mca_", "libmca_common_", "liboshmem."}) {
    if (name.starts_with(prefix)) return Owner::mpi;
  }
  for (const char* prefix : {"libmpifort", "libmpichfort", "libmpi_mpifh", "libmpi_usempi",
                             "libmpi_cxx", "libmpicxx", "libmpichcxx", "libmpi_java"}) {
    if (name.starts_with(prefix)) return Owner::binding;
  }
  // The interpreter itself seems to call MPI where mpi4py ends in a tail call.
  const bool python = path.find("/mpi4py/MPI.") != std::string_view::npos ||
                      name.starts_with("python3") || name.starts_with("libpython3");
  return python && dlsym(RTLD_DEFAULT, "PyEval_GetFrame") ? Owner::mpi4py : Owner::program;
}

const Module& module_of(const Image& image) {
  const std::string path = path_of(image);
  std::string build_id;
  std::uint64_t size = 0;
  std::uint64_t modified = 0;
  struct stat status {};
  if (const auto id = image.note("GNU", NT_GNU_BUILD_ID)) {
    for (const auto byte : *id) build_id += fmt::format("{:02x}", byte);
  } else if (stat(path.c_str(), &status) == 0) {
    size = status.st_size;
    modified = status.st_mtim.tv_sec * std::uint64_t{1'000'000'000} + status.st_mtim.tv_nsec;
  }
  return *Arena::publish(&all_modules.intern(runtime::hash(path, build_id, size, modified), [&] {
    auto* module = arena.allocate<Module>();
    assign(module->path, path);
    assign(module->build_id, build_id);
    module->size = size;
    module->modified_unix_ns = modified;
    module->owner = owner_of(image, path);
    return module;
  }));
}

}  // namespace

std::string program_path() {
  std::error_code error;
  return without_deleted(std::filesystem::read_symlink("/proc/self/exe", error));
}

const Module& python_function(std::string_view file, std::string_view function) {
  return *Arena::publish(&all_modules.intern(runtime::hash(file, function), [&] {
    auto* module = arena.allocate<Module>();
    assign(module->path, file);
    assign(module->function, function);
    return module;
  }));
}

state::Frame ModuleCache::frame(std::uintptr_t address) {
  // The call lies before its return address, which may be just past the end of the file.
  const std::uintptr_t call = address - 1;
  auto known = std::ranges::find_if(known_, [&](auto& at) { return at.image.contains(call); });
  if (known == known_.end()) {
    const auto image = Image::containing(reinterpret_cast<const void*>(call));
    if (!image) return {nullptr, address};
    known = known_.insert(known, {*image, &module_of(*image)});
  }
  return {known->module, address - known->image.bias()};
}

}  // namespace mpireq::track
