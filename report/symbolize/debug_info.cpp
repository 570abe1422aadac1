#include "report/symbolize/debug_info.hpp"

#include <dwarf.h>

#include <filesystem>

#include "report/symbolize/names.hpp"

namespace mpireq::symbolize {
namespace {

constexpr int max_nesting = 200;

std::string text_of(Dwarf_Die& die, unsigned name) {
  Dwarf_Attribute attribute;
  const char* text = dwarf_formstring(dwarf_attr_integrate(&die, name, &attribute));
  return text != nullptr ? text : "";
}

Dwarf_Word number_of(Dwarf_Die& die, unsigned name) {
  Dwarf_Attribute attribute;
  Dwarf_Word number = 0;
  return dwarf_formudata(dwarf_attr(&die, name, &attribute), &number) == 0 ? number : 0;
}

// The unit that declares a function, which after link-time optimisation is not the one with its
// code.
Dwarf_Die home_of(Dwarf_Die& function) {
  Dwarf_Attribute attribute;
  Dwarf_Die unit{};
  if (dwarf_attr_integrate(&function, DW_AT_name, &attribute) == nullptr ||
      dwarf_cu_die(attribute.cu, &unit, nullptr, nullptr, nullptr, nullptr, nullptr, nullptr) ==
          nullptr) {
    dwarf_diecu(&function, &unit, nullptr, nullptr);
  }
  return unit;
}

void name(Location& location, Dwarf_Die& function, const std::string& symbol) {
  Dwarf_Die home = home_of(function);
  const int language = dwarf_srclang(&home);
  const std::string plain = text_of(function, DW_AT_name);
  std::string linkage = text_of(function, DW_AT_linkage_name);
  if (linkage.empty()) linkage = text_of(function, DW_AT_MIPS_linkage_name);
  location.inlined = dwarf_tag(&function) == DW_TAG_inlined_subroutine;

  if (language == DW_LANG_Fortran77 || language == DW_LANG_Fortran90 ||
      language == DW_LANG_Fortran95 || language == DW_LANG_Fortran03 ||
      language == DW_LANG_Fortran08) {
    location.function = demangle(plain, plain.find("_._omp_fn") != std::string::npos);
    // gfortran adds a C main that calls the program.
    location.runtime = plain == "main" && linkage.empty() && !location.inlined && symbol == "main";
  } else if (linkage.starts_with("_Z")) {
    location.function = demangle(linkage, false);
  } else if (!location.inlined && (plain.empty() || symbol.find('(') != std::string::npos)) {
    location.function = symbol;  // GCC gives a static C++ function no linkage name
  } else {
    location.function =
        plain.find("._omp_fn") != std::string::npos ? demangle(plain, false) : plain;
  }
}

void place(Location& location, Dwarf_Die& unit, const char* file, Dwarf_Word line) {
  if (file == nullptr || line == 0) return;
  const std::filesystem::path folder = text_of(unit, DW_AT_comp_dir);
  location.path = (folder / file).lexically_normal();
  const std::string prefix = (folder / "").lexically_normal();
  const bool inside = prefix.size() > 1 && location.path.starts_with(prefix);
  location.file = location.path.substr(inside ? prefix.size() : 0);
  location.line = line;
}

void place_call(Location& location, Dwarf_Die& unit, Dwarf_Die& call) {
  Dwarf_Files* files = nullptr;
  if (dwarf_getsrcfiles(&unit, &files, nullptr) != 0) return;
  place(location, unit, dwarf_filesrc(files, number_of(call, DW_AT_call_file), nullptr, nullptr),
        number_of(call, DW_AT_call_line));
}

// Adds the inlined calls below `parent` that hold the address, outermost first.
bool add_inlined(Dwarf_Die parent, Dwarf_Addr address, std::vector<Dwarf_Die>& chain, int depth) {
  Dwarf_Die child;
  if (depth > max_nesting || dwarf_child(&parent, &child) != 0) return false;
  do {
    const int tag = dwarf_tag(&child);
    if (tag == DW_TAG_inlined_subroutine && dwarf_haspc(&child, address) > 0) {
      chain.push_back(child);
      add_inlined(child, address, chain, depth + 1);
      return true;
    }
    if (tag == DW_TAG_lexical_block && add_inlined(child, address, chain, depth + 1)) return true;
  } while (dwarf_siblingof(&child, &child) == 0);
  return false;
}

}  // namespace

DebugInfo::DebugInfo(Dwarf* dwarf) {
  Dwarf_Die die;
  for (Dwarf_CU* unit = nullptr;
       dwarf_get_units(dwarf, unit, &unit, nullptr, nullptr, &die, nullptr) == 0;) {
    add_ranges(die, units_);
  }
}

void DebugInfo::add_ranges(Dwarf_Die& die, Ranges& ranges) {
  Dwarf_Addr base = 0;
  Dwarf_Addr start = 0;
  Dwarf_Addr end = 0;
  for (std::ptrdiff_t next = 0; (next = dwarf_ranges(&die, next, &base, &start, &end)) > 0;) {
    // The linker puts code that it has discarded at 0 or 1.
    if (start > 1 && start < end) ranges.emplace(start, Range{end, die});
  }
}

void DebugInfo::add_functions(Dwarf_Die& parent, Ranges& ranges, int depth) {
  Dwarf_Die child;
  if (depth > max_nesting || dwarf_child(&parent, &child) != 0) return;
  do {
    if (dwarf_tag(&child) == DW_TAG_subprogram) add_ranges(child, ranges);
    add_functions(child, ranges, depth + 1);
  } while (dwarf_siblingof(&child, &child) == 0);
}

Dwarf_Die* DebugInfo::find(Ranges& ranges, Dwarf_Addr address) {
  auto after = ranges.upper_bound(address);
  if (after == ranges.begin()) return nullptr;
  Range& range = (--after)->second;
  return address < range.end ? &range.die : nullptr;
}

DebugInfo::Ranges& DebugInfo::functions_of(Dwarf_Die& unit) {
  const auto [entry, is_new] = functions_.try_emplace(unit.addr);
  if (is_new) {
    std::uint8_t type = 0;
    Dwarf_Die split{};  // with -gsplit-dwarf, the functions are in a .dwo file
    dwarf_cu_info(unit.cu, nullptr, &type, nullptr, &split, nullptr, nullptr, nullptr);
    add_functions(type == DW_UT_skeleton && split.addr != nullptr ? split : unit, entry->second, 0);
  }
  return entry->second;
}

Dwarf_Die* DebugInfo::function_at(Dwarf_Addr address) {
  Dwarf_Die* unit = find(units_, address);
  return unit != nullptr ? find(functions_of(*unit), address) : nullptr;
}

std::vector<Location> DebugInfo::locate(Dwarf_Addr address, const std::string& symbol) {
  Dwarf_Die* unit = find(units_, address);
  Dwarf_Line* row = unit != nullptr ? dwarf_getsrc_die(unit, address) : nullptr;
  int line = 0;
  if (row == nullptr || dwarf_lineno(row, &line) != 0) return {};

  std::vector<Location> locations(1, {.function = symbol});
  place(locations.back(), *unit, dwarf_linesrc(row, nullptr, nullptr), line);
  const Dwarf_Die* function = function_at(address);
  if (function == nullptr) return locations;

  std::vector<Dwarf_Die> chain{*function};
  add_inlined(*function, address, chain, 0);
  for (auto scope = chain.rbegin(); scope != chain.rend(); ++scope) {
    name(locations.back(), *scope, symbol);
    if (locations.back().inlined) place_call(locations.emplace_back(), *unit, *scope);
  }
  return locations;
}

}  // namespace mpireq::symbolize
