// What DWARF says of a variable's type.
#pragma once

#include <elfutils/libdw.h>

#include <optional>

#include "report/symbolize/variable.hpp"

namespace mpireq::symbolize {

// Each takes a variable, a parameter or a member.
std::string declared_name(Dwarf_Die variable);
std::string declared_type(Dwarf_Die variable);
std::uint64_t declared_size(Dwarf_Die variable);  // 0 if it varies or is not known

// Nothing in padding, a union, a bit field or an array of characters, which may hold anything.
std::optional<Scalar> scalar_at(Dwarf_Die variable, std::uint64_t offset);

template <class Visit>
void each_child(Dwarf_Die parent, Visit visit) {
  Dwarf_Die child;
  if (dwarf_child(&parent, &child) != 0) return;
  do {
    visit(child);
  } while (dwarf_siblingof(&child, &child) == 0);
}

}  // namespace mpireq::symbolize
