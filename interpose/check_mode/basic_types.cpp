#include "interpose/check_mode/basic_types.hpp"

#include <algorithm>
#include <utility>

namespace mpireq::check_mode {
namespace {

// Synonyms, and the pairs that hold one type twice.
constexpr std::pair<std::string_view, std::string_view> made_of[] = {
    {"MPI_LONG_LONG_INT", "MPI_LONG_LONG"},
    {"MPI_C_COMPLEX", "MPI_C_FLOAT_COMPLEX"},
    {"MPI_CXX_COMPLEX", "MPI_CXX_FLOAT_COMPLEX"},
    {"MPI_2INT", "MPI_INT"},
    {"MPI_2INTEGER", "MPI_INTEGER"},
    {"MPI_2REAL", "MPI_REAL"},
    {"MPI_2DOUBLE_PRECISION", "MPI_DOUBLE_PRECISION"},
    {"MPI_2COMPLEX", "MPI_COMPLEX"},
    {"MPI_2DOUBLE_COMPLEX", "MPI_DOUBLE_COMPLEX"},
};

// The pairs whose second member is an MPI_INT.
constexpr std::string_view with_an_int[] = {"MPI_FLOAT_INT", "MPI_DOUBLE_INT", "MPI_LONG_INT",
                                            "MPI_SHORT_INT", "MPI_LONG_DOUBLE_INT"};

std::string_view name_of(MPI_Datatype type) {
  static const std::pair<MPI_Datatype, std::string_view> all[] = {
#define ROUTINE(member, name)
#define OBJECT(name)
#define DATATYPE(name) {name, #name},
#include "library_contents.inc"
  };
  const auto* found = std::ranges::find(all, type, [](const auto& each) { return each.first; });
  return found == std::end(all) ? "" : found->second;
}

}  // namespace

Stretches basic_stretches(MPI_Datatype type, std::uint64_t size) {
  const std::string_view name = name_of(type);
  for (const auto& [whole, part] : made_of) {
    if (name == whole) return {{part, size}};
  }
  if (std::ranges::find(with_an_int, name) == std::end(with_an_int)) return {{name, size}};
  return {{name.substr(0, name.rfind('_')), size - sizeof(int)}, {"MPI_INT", sizeof(int)}};
}

}  // namespace mpireq::check_mode
