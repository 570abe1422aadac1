#include "interpose/runtime/image.hpp"

#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <atomic>

namespace mpireq::runtime {
namespace {

bool holds_plain_address(const ElfW(Rela) & relocation) {
  const auto type = ELF64_R_TYPE(relocation.r_info);
  return relocation.r_addend == 0 &&
         (type == R_X86_64_GLOB_DAT || type == R_X86_64_JUMP_SLOT || type == R_X86_64_64 ||
          type == R_AARCH64_GLOB_DAT || type == R_AARCH64_JUMP_SLOT || type == R_AARCH64_ABS64);
}

// Calls visit(info) until it returns true.
template <class Visit>
void iterate(Visit visit) {
  dl_iterate_phdr([](dl_phdr_info* info, std::size_t,
                     void* data) -> int { return (*static_cast<Visit*>(data))(*info); },
                  &visit);
}

template <class Member>
std::uint64_t counter(Member member) {
  std::uint64_t count = 0;
  iterate([&](const dl_phdr_info& info) {
    count = info.*member;
    return true;
  });
  return count;
}

}  // namespace

Image::Image(const dl_phdr_info& info)
    : name_(info.dlpi_name), bias_(info.dlpi_addr), headers_(info.dlpi_phdr, info.dlpi_phnum) {
  for (const auto& header : headers_) {
    if (header.p_type != PT_LOAD) continue;
    begin_ = std::min(begin_, bias_ + header.p_vaddr);
    end_ = std::max(end_, bias_ + header.p_vaddr + header.p_memsz);
  }
}

std::optional<Image> Image::at(std::size_t index) {
  std::optional<Image> found;
  iterate([&](const dl_phdr_info& info) {
    if (index-- == 0) found = Image(info);
    return found.has_value();
  });
  return found;
}

std::optional<Image> Image::containing(const void* address) {
  std::optional<Image> found;
  iterate([&](const dl_phdr_info& info) {
    if (const Image image(info); image.contains(reinterpret_cast<std::uintptr_t>(address))) {
      found = image;
    }
    return found.has_value();
  });
  return found;
}

std::uint64_t Image::loads() { return counter(&dl_phdr_info::dlpi_adds); }
std::uint64_t Image::unloads() { return counter(&dl_phdr_info::dlpi_subs); }

const ElfW(Phdr) * Image::header(std::uint32_t type) const {
  const auto found = std::ranges::find(headers_, type, &ElfW(Phdr)::p_type);
  return found == headers_.end() ? nullptr : &*found;
}

std::optional<std::span<const unsigned char>> Image::note(std::string_view owner,
                                                          std::uint32_t type) const {
  for (const auto& header : headers_) {
    if (header.p_type != PT_NOTE) continue;
    const std::size_t step = header.p_align == 8 ? 8 : 4;
    const auto aligned = [&](std::size_t size) { return (size + step - 1) / step * step; };
    const auto* notes = reinterpret_cast<const unsigned char*>(bias_ + header.p_vaddr);
    for (std::size_t at = 0; at + sizeof(ElfW(Nhdr)) <= header.p_memsz;) {
      const auto& note = *reinterpret_cast<const ElfW(Nhdr)*>(notes + at);
      const auto* name = reinterpret_cast<const char*>(&note + 1);
      const std::size_t content = aligned(at + sizeof note + note.n_namesz);
      at = aligned(content + note.n_descsz);
      if (content + note.n_descsz <= header.p_memsz && note.n_type == type &&
          note.n_namesz == owner.size() + 1 && owner == std::string_view(name, owner.size())) {
        return std::span(notes + content, note.n_descsz);
      }
    }
  }
  return std::nullopt;
}

void Image::each_import(void (*visit)(const Import&, void*), void* data) const {
  const auto* dynamic = header(PT_DYNAMIC);
  if (!dynamic) return;
  std::array<std::uintptr_t, DT_NUM> values{};
  for (const auto* entry = reinterpret_cast<const ElfW(Dyn)*>(bias_ + dynamic->p_vaddr);
       entry->d_tag != DT_NULL; ++entry) {
    if (entry->d_tag < DT_NUM) values[entry->d_tag] = entry->d_un.d_val;
  }
  // The dynamic linker has made these absolute, unless the section is read-only.
  const auto address = [&](int tag) { return values[tag] + (contains(values[tag]) ? 0 : bias_); };
  const auto* symbols = reinterpret_cast<const ElfW(Sym)*>(address(DT_SYMTAB));
  const auto* names = reinterpret_cast<const char*>(address(DT_STRTAB));
  for (const auto& [table, size] : {std::pair{DT_RELA, DT_RELASZ}, {DT_JMPREL, DT_PLTRELSZ}}) {
    for (const auto& relocation : std::span(reinterpret_cast<const ElfW(Rela)*>(address(table)),
                                            values[size] / sizeof(ElfW(Rela)))) {
      if (!holds_plain_address(relocation)) continue;
      const auto& symbol = symbols[ELF64_R_SYM(relocation.r_info)];
      visit({names + symbol.st_name, reinterpret_cast<void**>(bias_ + relocation.r_offset),
             symbol.st_shndx == SHN_UNDEF && ELF64_ST_BIND(symbol.st_info) == STB_WEAK,
             table == DT_JMPREL},
            data);
    }
  }
}

bool Image::imports(std::string_view symbol) const {
  bool found = false;
  each_import([&](const Import& import) { found |= import.name == symbol; });
  return found;
}

bool Image::redirect(const Import& import, void* target) const {
  const auto place = reinterpret_cast<std::uintptr_t>(import.place);
  const auto writable = [&](const auto& header) {
    return header.p_type == PT_LOAD && (header.p_flags & PF_W) &&
           place - (bias_ + header.p_vaddr) < header.p_memsz;
  };
  if (std::ranges::none_of(headers_, writable)) return false;

  const std::uintptr_t page_size = getpagesize();
  const auto page_of = [&](std::uintptr_t address) { return address / page_size * page_size; };
  const auto* sealed = header(PT_GNU_RELRO);
  const bool read_only = sealed && place >= page_of(bias_ + sealed->p_vaddr) &&
                         place < page_of(bias_ + sealed->p_vaddr + sealed->p_memsz);
  auto* page = reinterpret_cast<void*>(page_of(place));
  if (read_only && mprotect(page, page_size, PROT_READ | PROT_WRITE) != 0) return false;
  std::atomic_ref(*import.place).store(target, std::memory_order_release);
  if (read_only) mprotect(page, page_size, PROT_READ);
  return true;
}

}  // namespace mpireq::runtime
