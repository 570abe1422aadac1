#include "report/symbolize/declared_types.hpp"

#include <dwarf.h>
#include <fmt/core.h>

namespace mpireq::symbolize {
namespace {

constexpr int max_type_depth = 16;

using Type = std::optional<Dwarf_Die>;

Type type_of(Dwarf_Die die) {
  Dwarf_Attribute attribute;
  Dwarf_Die type;
  const bool found = dwarf_formref_die(dwarf_attr_integrate(&die, DW_AT_type, &attribute), &type);
  return found ? Type(type) : std::nullopt;
}

// Without typedefs and qualifiers.
Type peeled(Type type) {
  return type && dwarf_peel_type(&*type, &*type) == 0 ? type : std::nullopt;
}

std::optional<Dwarf_Word> constant_of(Dwarf_Die die, unsigned name) {
  Dwarf_Attribute attribute;
  Dwarf_Word number = 0;
  const bool found = dwarf_formudata(dwarf_attr(&die, name, &attribute), &number) == 0;
  return found ? std::optional(number) : std::nullopt;
}

std::uint64_t bytes_of(Type type) {
  Dwarf_Word size = 0;
  type = peeled(type);
  // Fortran's allocatable arrays and pointers lie elsewhere.
  if (!type || dwarf_hasattr(&*type, DW_AT_data_location)) return 0;
  return dwarf_aggregate_size(&*type, &size) == 0 ? size : 0;
}

std::string type_name(Type type, int depth = 0) {
  if (!type) return "void";
  const int tag = dwarf_tag(&*type);
  if (tag == DW_TAG_string_type) return "character";
  if (const char* name = dwarf_diename(&*type)) return name;
  if (tag == DW_TAG_structure_type || tag == DW_TAG_class_type) return "struct";
  if (tag == DW_TAG_union_type) return "union";
  if (tag == DW_TAG_enumeration_type) return "enum";
  if (tag == DW_TAG_subroutine_type) return "function";
  if (depth > max_type_depth) return "...";
  const std::string inner = type_name(type_of(*type), depth + 1);
  if (tag == DW_TAG_pointer_type) return "pointer to " + inner;
  if (tag != DW_TAG_array_type) return inner;
  const std::uint64_t element = bytes_of(type_of(*type));
  const std::uint64_t count = element != 0 ? bytes_of(type) / element : 0;
  return count != 0 ? fmt::format("array of {} {}", count, inner) : "array of " + inner;
}

std::optional<Scalar> scalar_in(Type declared, std::uint64_t offset, int depth);

bool is_alike(const std::optional<Scalar>& one, const Scalar& other) {
  return one && one->is_real == other.is_real && one->bytes == other.bytes;
}

std::optional<Scalar> scalar_in_array(Dwarf_Die array, std::uint64_t offset, int depth) {
  const Type element = type_of(array);
  const std::uint64_t size = bytes_of(element);
  if (size == 0 || (size == 1 && constant_of(*peeled(element), DW_AT_encoding) != DW_ATE_boolean)) {
    return std::nullopt;
  }
  auto scalar = scalar_in(element, offset % size, depth);
  if (!scalar || offset % size + scalar->run != size) return scalar;
  const auto first = offset % size == 0 ? scalar : scalar_in(element, 0, depth);
  if (is_alike(first, *scalar) && first->run == size) scalar->run = bytes_of(array) - offset;
  return scalar;
}

std::optional<Scalar> scalar_in_struct(Dwarf_Die whole, std::uint64_t offset, int depth) {
  std::optional<Scalar> scalar;
  each_child(whole, [&](Dwarf_Die member) {
    const auto start = constant_of(member, DW_AT_data_member_location);
    if (!start || dwarf_hasattr(&member, DW_AT_bit_size)) return;
    if (scalar) {
      if (*start != offset + scalar->run) return;
      const auto next = scalar_in(type_of(member), 0, depth);
      if (is_alike(next, *scalar)) scalar->run += next->run;
    } else if (*start <= offset) {
      scalar = scalar_in(type_of(member), offset - *start, depth);
      // The members of the C++ library's types mean nothing to the reader.
      const std::string name = declared_name(member);
      if (scalar && !name.empty() && !name.starts_with('_')) scalar->name.insert(0, "." + name);
    }
  });
  return scalar;
}

std::optional<Scalar> scalar_in(Type declared, std::uint64_t offset, int depth) {
  const std::uint64_t size = bytes_of(declared);
  if (offset >= size || depth > max_type_depth) return std::nullopt;
  Dwarf_Die type = *peeled(declared);
  const int tag = dwarf_tag(&type);
  if (tag == DW_TAG_array_type) return scalar_in_array(type, offset, depth + 1);
  if (tag == DW_TAG_structure_type || tag == DW_TAG_class_type) {
    return scalar_in_struct(type, offset, depth + 1);
  }
  if (tag != DW_TAG_base_type && tag != DW_TAG_enumeration_type && tag != DW_TAG_pointer_type) {
    return std::nullopt;
  }
  const auto encoding = constant_of(type, DW_AT_encoding);
  const bool is_complex = encoding == DW_ATE_complex_float;
  const std::uint64_t bytes = is_complex ? size / 2 : size;
  if (bytes == 0 || offset % bytes != 0) return std::nullopt;
  return Scalar{.is_real = is_complex || encoding == DW_ATE_float,
                .bytes = bytes,
                .run = size - offset,
                .type = type_name(declared)};
}

}  // namespace

std::string declared_name(Dwarf_Die variable) {
  const char* name = dwarf_diename(&variable);
  return name != nullptr ? name : "";
}

std::string declared_type(Dwarf_Die variable) { return type_name(type_of(variable)); }

std::uint64_t declared_size(Dwarf_Die variable) { return bytes_of(type_of(variable)); }

std::optional<Scalar> scalar_at(Dwarf_Die variable, std::uint64_t offset) {
  auto scalar = scalar_in(type_of(variable), offset, 0);
  if (scalar) scalar->name.insert(0, declared_name(variable));
  return scalar;
}

}  // namespace mpireq::symbolize
