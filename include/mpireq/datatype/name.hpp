// The name of a type, as the compiler spells it. Needs no run-time type information.
#ifndef MPIREQ_DATATYPE_NAME_HPP
#define MPIREQ_DATATYPE_NAME_HPP

#include <mpi.h>

#include <cstddef>
#include <string>
#include <string_view>

namespace mpireq::detail {

template <class T>
const char* signature() {
  return __PRETTY_FUNCTION__;  // ends in "[with T = NAME]" or "[T = NAME]"
}

inline std::string datatype_name(std::string_view text) {
  text.remove_prefix(text.find("= ") + 2);
  text.remove_suffix(1);
  constexpr std::size_t limit = MPI_MAX_OBJECT_NAME - 1;
  if (text.size() <= limit) return std::string(text);
  return std::string(text.substr(0, limit - 3)).append("...");
}

}  // namespace mpireq::detail

#endif
