// Finds the variable at an address in DWARF.
#pragma once

#include <elfutils/libdw.h>

#include <functional>
#include <optional>
#include <set>
#include <string_view>

#include "report/symbolize/variable.hpp"

namespace mpireq::symbolize {

// The variables with fixed addresses.
class Globals {
 public:
  explicit Globals(Dwarf* dwarf);

  // Adds what is declared to a variable that the symbol table has told of. That knows the size
  // best: it covers a whole common block, an equivalence, and a flexible array member.
  void describe(Variable& variable, Dwarf_Addr address) const;

 private:
  struct Global {
    Dwarf_Addr start;
    Dwarf_Die die;
  };
  void add_from(Dwarf_Die scope, int depth);

  std::vector<Global> globals_;  // by start
  std::set<std::string> common_blocks_;
};

// DWARF's numbers for x86-64 and for AArch64. On the other processor, neither holds a variable's
// address for a whole function, nor defines a frame.
constexpr bool is_stack_pointer(std::uint64_t number) { return number == 7 || number == 31; }
constexpr bool is_frame_pointer(std::uint64_t number) { return number == 6 || number == 29; }

// A byte in the frame of a function, while that makes a call.
struct StackPlace {
  Dwarf_Die function;
  Dwarf_Addr call;
  std::int64_t offset;  // from the CFA
  std::int64_t frame_pointer_offset;
  // How far the CFA lies above the stack pointer at an instruction, if that is how it is defined.
  std::function<std::optional<std::int64_t>(Dwarf_Addr)> frame_size_at;
  std::function<bool(std::string_view name)> call_mentions;
};

Variable local_variable(StackPlace place);

}  // namespace mpireq::symbolize
