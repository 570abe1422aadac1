// The ELF files that are loaded into this process, read from memory.
#pragma once

#include <link.h>

#include <cstdint>
#include <functional>
#include <optional>
#include <span>
#include <string_view>
#include <vector>

namespace mpireq::runtime {

// Valid for as long as the file stays loaded.
class Image {
 public:
  // Where an image keeps the address of a symbol that the dynamic linker looks up for it.
  struct Import {
    std::string_view name;
    void** place;
    bool weak;
  };

  static std::vector<Image> all();
  static std::optional<Image> containing(const void* address);
  // How many files the process has unloaded.
  static std::uint64_t unloads();

  std::string_view name() const { return name_; }  // as it was opened; empty for the program
  std::uintptr_t bias() const { return bias_; }
  std::uintptr_t begin() const { return begin_; }
  std::uintptr_t end() const { return end_; }
  bool contains(std::uintptr_t address) const { return address - begin_ < end_ - begin_; }

  std::optional<std::span<const unsigned char>> note(std::string_view owner,
                                                     std::uint32_t type) const;
  void each_import(const std::function<void(const Import&)>& visit) const;
  // Makes an import lead elsewhere, also where the dynamic linker has since made it read-only.
  bool redirect(const Import& import, void* target) const;

 private:
  explicit Image(const dl_phdr_info& info);
  const ElfW(Phdr) * header(std::uint32_t type) const;

  std::string_view name_;
  std::uintptr_t bias_;
  std::span<const ElfW(Phdr)> headers_;
  std::uintptr_t begin_ = UINTPTR_MAX;
  std::uintptr_t end_ = 0;
};

}  // namespace mpireq::runtime
