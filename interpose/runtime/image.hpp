// The ELF files that are loaded into this process, read from memory. The front uses image.cpp too,
// so that file needs nothing of libstdc++.
#pragma once

#include <link.h>

#include <cstdint>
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
    bool only_called;  // the image cannot learn the address from this place
  };

  static std::optional<Image> at(std::size_t index);  // the program is the first
  static std::vector<Image> all() {
    std::vector<Image> images;
    while (const auto image = at(images.size())) images.push_back(*image);
    return images;
  }
  static std::optional<Image> containing(const void* address);
  // How many files the process has loaded, and unloaded.
  static std::uint64_t loads();
  static std::uint64_t unloads();

  std::string_view name() const { return name_; }  // as it was opened; empty for the program
  std::uintptr_t bias() const { return bias_; }
  std::uintptr_t begin() const { return begin_; }
  std::uintptr_t end() const { return end_; }
  bool contains(std::uintptr_t address) const { return address - begin_ < end_ - begin_; }

  std::optional<std::span<const unsigned char>> note(std::string_view owner,
                                                     std::uint32_t type) const;
  template <class Visit>
  void each_import(Visit visit) const {
    each_import([](const Import& import, void* data) { (*static_cast<Visit*>(data))(import); },
                &visit);
  }
  bool imports(std::string_view symbol) const;
  // Makes an import lead elsewhere, also where the dynamic linker has since made it read-only.
  bool redirect(const Import& import, void* target) const;

 private:
  explicit Image(const dl_phdr_info& info);
  void each_import(void (*visit)(const Import&, void*), void* data) const;
  const ElfW(Phdr) * header(std::uint32_t type) const;

  std::string_view name_;
  std::uintptr_t bias_;
  std::span<const ElfW(Phdr)> headers_;
  std::uintptr_t begin_ = UINTPTR_MAX;
  std::uintptr_t end_ = 0;
};

}  // namespace mpireq::runtime
