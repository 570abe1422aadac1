#include "interpose/track/modules.hpp"

#include <dlfcn.h>
#include <fmt/format.h>
#include <sys/stat.h>

#include <filesystem>

#include "interpose/runtime/hash.hpp"
#include "interpose/runtime/mpi_libraries.hpp"
#include "interpose/track/arena.hpp"
#include "report/format/descriptor.hpp"

namespace mpireq::track {
namespace {

using runtime::Image;

InternTable<Module, 8> all_modules;

std::string without_deleted(std::string path) {
  constexpr std::string_view mark = " (deleted)";
  if (path.ends_with(mark)) path.resize(path.size() - mark.size());
  return path;
}

// The file's first mapping is a link there. /proc/self/maps would not keep a newline in its name.
std::string mapped_path(const Image& image) {
  const std::uintptr_t page = getpagesize();
  constexpr const char* listing = "/proc/self/maps";
  if (access(listing, R_OK) != 0) return "";
  const std::string maps = format::read_all(format::Descriptor(listing, O_RDONLY), SIZE_MAX);
  const std::size_t line =
      ('\n' + maps).find(fmt::format("\n{:08x}-", image.begin() / page * page));
  if (line == std::string::npos) return "";
  char* rest = nullptr;
  const auto begin = std::strtoull(&maps[line], &rest, 16);
  const auto end = std::strtoull(rest + 1, nullptr, 16);
  std::error_code error;
  return std::filesystem::read_symlink(fmt::format("/proc/self/map_files/{:x}-{:x}", begin, end),
                                       error);
}

// The kernel's name for it: the one that it was opened by may be relative to a folder since left.
std::string path_of(const Image& image) {
  if (image.name().starts_with('/')) return std::string(image.name());
  if (std::string path = mapped_path(image); !path.empty()) return without_deleted(path);
  return image.name().empty() ? program_path() : std::string(image.name());
}

Owner owner_of(const Image& image, std::string_view path) {
  if (image.contains(runtime::bits(mpi_library_address))) return Owner::mpi;
  if (image.contains(runtime::bits(&all_modules))) return Owner::tool;
  const std::string_view name = path.substr(path.rfind('/') + 1);
  if (runtime::begins_with_any(name, runtime::component_files)) return Owner::mpi;
  if (runtime::begins_with_any(name, runtime::binding_files)) return Owner::binding;
  // The interpreter itself seems to call MPI where mpi4py ends in a tail call.
  const bool python = path.find("/mpi4py/MPI.") != std::string_view::npos ||
                      name.starts_with("python3") || name.starts_with("libpython3");
  return python && has_python() ? Owner::mpi4py : Owner::program;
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

bool has_python() {
  static std::atomic<bool> found;
  if (found) return true;
  if (dlsym(RTLD_DEFAULT, "PyEval_GetFrame")) return found = true;
  dlerror();  // The program's own call must not find this failure.
  return false;
}

std::vector<Image> images_of(Owner owner) {
  std::vector<Image> images = Image::all();
  std::erase_if(images, [&](const Image& image) { return owner_of(image, image.name()) != owner; });
  return images;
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
