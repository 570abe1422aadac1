#include "report/symbolize/binary.hpp"

#include <dwarf.h>
#include <elfutils/libdwfl.h>
#include <fmt/format.h>

#include <algorithm>
#include <cstdlib>

#include "report/symbolize/debug_info.hpp"
#include "report/symbolize/names.hpp"
#include "report/symbolize/sources.hpp"
#include "report/symbolize/variables.hpp"

namespace mpireq::symbolize {
namespace {

// Finds separate debug files by build id and by .gnu_debuglink, and checks that they match.
constexpr Dwfl_Callbacks callbacks{.find_elf = dwfl_build_id_find_elf,
                                   .find_debuginfo = dwfl_standard_find_debuginfo,
                                   .section_address = dwfl_offline_section_address};

std::string build_id_of(Dwfl_Module* module) {
  const unsigned char* bits = nullptr;
  GElf_Addr address = 0;
  const int length = dwfl_module_build_id(module, &bits, &address);
  return length > 0 ? fmt::format("{:02x}", fmt::join(bits, bits + length, "")) : "";
}

}  // namespace

void stay_offline() { unsetenv("DEBUGINFOD_URLS"); }  // NOLINT(concurrency-mt-unsafe)

Binary::Binary(const format::Module& module) : session_(nullptr, dwfl_end) {
  refusal_ = open(module.exact_path(), module);
  // The debug file of an installed package serves on its own, wherever the binary has gone.
  const std::string& id = module.build_id;
  if (!usable() && id.size() > 2 &&
      open(fmt::format("/usr/lib/debug/.build-id/{:.2}/{}.debug", id, id.substr(2)), module)
          .empty()) {
    refusal_ = {};
  }
  if (!usable()) return;
  read_symbols();
  Dwarf_Addr bias = 0;
  if (Dwarf* dwarf = dwfl_module_getdwarf(module_, &bias)) {
    debug_info_ = std::make_unique<DebugInfo>(dwarf);
    bias_ = bias;
  }
}

Binary::~Binary() = default;

std::string_view Binary::open(const std::string& path, const format::Module& recorded) {
  const auto file = regular_file(path);
  if (!file) return gap::not_found;
  session_.reset(dwfl_begin(&callbacks));
  if (!session_) throw std::bad_alloc();
  module_ = dwfl_report_elf(session_.get(), path.c_str(), path.c_str(), -1, 0, true);
  dwfl_report_end(session_.get(), nullptr, nullptr);
  if (module_ == nullptr) return gap::not_found;

  const bool same =
      recorded.build_id.empty()
          ? file->size == recorded.size && file->modified_unix_ns == recorded.modified_unix_ns
          : build_id_of(module_) == recorded.build_id;
  built_unix_ns_ = recorded.modified_unix_ns != 0
                       ? std::min(recorded.modified_unix_ns, file->modified_unix_ns)
                       : file->modified_unix_ns;
  return same ? std::string_view() : gap::rebuilt;
}

// libdw's own look-up goes through all symbols for each address.
void Binary::read_symbols() {
  const int count = dwfl_module_getsymtab(module_);
  for (int index = 1; index < count; ++index) {
    GElf_Sym symbol;
    GElf_Addr start = 0;
    const char* name =
        dwfl_module_getsym_info(module_, index, &symbol, &start, nullptr, nullptr, nullptr);
    if (name == nullptr) continue;
    fortran_ = fortran_ || std::string_view(name).starts_with("_gfortran_");
    if (GELF_ST_TYPE(symbol.st_info) == STT_FUNC && symbol.st_size != 0) {
      symbols_.push_back({start, start + symbol.st_size, name});
    }
    if (GELF_ST_TYPE(symbol.st_info) == STT_OBJECT && symbol.st_size != 0) {
      objects_.push_back({start, start + symbol.st_size, name});
    }
  }
  std::stable_sort(symbols_.begin(), symbols_.end(), [](const Symbol& left, const Symbol& right) {
    return left.start < right.start;
  });
}

std::string Binary::symbol_at(std::uint64_t address) const {
  const auto after = std::partition_point(symbols_.begin(), symbols_.end(),
                                          [&](const Symbol& one) { return one.start <= address; });
  if (after == symbols_.begin() || address >= std::prev(after)->end) return "";
  return demangle(std::prev(after)->name, fortran_);
}

std::vector<Location> Binary::locate(std::uint64_t return_address) {
  if (!usable()) return {{.gap = std::string(refusal_)}};
  // A return address may already belong to the next line, or the next function.
  const std::uint64_t call = return_address - 1;
  const std::string symbol = symbol_at(call);
  if (debug_info_) {
    auto locations = debug_info_->locate(call - bias_, symbol);
    if (!locations.empty()) return locations;
  }
  return {{.function = symbol, .gap = std::string(gap::no_debug_info)}};
}

Variable Binary::global_at(std::uint64_t address) {
  const Symbol* symbol = nullptr;
  for (const Symbol& each : objects_) {
    if (each.start <= address && address < each.end && (!symbol || each.end > symbol->end)) {
      symbol = &each;
    }
  }
  if (symbol == nullptr) return {};
  Variable variable{.name = demangle(symbol->name, fortran_),
                    .size = symbol->end - symbol->start,
                    .offset = address - symbol->start,
                    .room = symbol->end - address};
  Dwarf_Addr bias = 0;
  if (debug_info_ && !globals_) {
    globals_ = std::make_unique<Globals>(dwfl_module_getdwarf(module_, &bias));
  }
  if (globals_) globals_->describe(variable, address - bias_);
  return variable;
}

std::optional<std::int64_t> Binary::frame_size_at(std::uint64_t address) const {
  Dwarf_Addr bias = 0;
  Dwarf_CFI* table = dwfl_module_eh_cfi(module_, &bias);
  Dwarf_Frame* found = nullptr;
  if (dwarf_cfi_addrframe(table, address - bias, &found) != 0) return std::nullopt;
  const std::unique_ptr<Dwarf_Frame, void (*)(void*)> frame(found, std::free);
  Dwarf_Op* rule = nullptr;
  std::size_t count = 0;
  if (dwarf_frame_cfa(found, &rule, &count) != 0 || count != 1 || rule->atom != DW_OP_bregx ||
      !is_stack_pointer(rule->number)) {
    return std::nullopt;
  }
  return static_cast<std::int64_t>(rule->number2);
}

Variable Binary::local_at(std::uint64_t return_address, std::int64_t offset,
                          std::int64_t frame_pointer_offset,
                          std::function<bool(std::string_view name)> call_mentions) {
  constexpr std::int64_t largest_frame = std::int64_t{1} << 40;
  const std::uint64_t call = return_address - 1 - bias_;
  const Dwarf_Die* function = debug_info_ ? debug_info_->function_at(call) : nullptr;
  if (function == nullptr || offset >= 0 || offset < -largest_frame) return {};
  // The register may hold anything in a function with no frame pointer.
  return local_variable({*function, call, offset,
                         std::clamp(frame_pointer_offset, -largest_frame, largest_frame),
                         [this](Dwarf_Addr address) { return frame_size_at(address + bias_); },
                         std::move(call_mentions)});
}

}  // namespace mpireq::symbolize
