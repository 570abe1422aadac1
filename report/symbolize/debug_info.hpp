// Finds the functions and lines of an address in DWARF.
#pragma once

#include <elfutils/libdw.h>

#include <map>
#include <vector>

#include "report/symbolize/location.hpp"

namespace mpireq::symbolize {

// libdw's own look-ups need .debug_aranges, which Clang leaves out, and miss functions that lie in
// other functions (lambdas, Fortran's contained procedures). So this keeps its own indexes.
class DebugInfo {
 public:
  explicit DebugInfo(Dwarf* dwarf);

  // The inlined calls at the address, innermost first, and then the function that holds them.
  // `symbol` is that function's demangled ELF symbol. Empty if the address has no line.
  std::vector<Location> locate(Dwarf_Addr address, const std::string& symbol);

  // The one with the code, not one that is inlined into it. Null if there is none.
  Dwarf_Die* function_at(Dwarf_Addr address);

 private:
  struct Range {
    Dwarf_Addr end;
    Dwarf_Die die;
  };
  using Ranges = std::map<Dwarf_Addr, Range>;  // by start

  static void add_ranges(Dwarf_Die& die, Ranges& ranges);
  static void add_functions(Dwarf_Die& parent, Ranges& ranges, int depth);
  static Dwarf_Die* find(Ranges& ranges, Dwarf_Addr address);
  Ranges& functions_of(Dwarf_Die& unit);

  Ranges units_;
  std::map<const void*, Ranges> functions_;  // by unit, once it is needed
};

}  // namespace mpireq::symbolize
