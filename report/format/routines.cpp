#include "report/format/routines.hpp"

#include <unordered_map>

namespace mpireq::format {

const Routine& routine_named(std::string_view name) {
  static constexpr Routine unknown;
  static const auto by_name = [] {
    std::unordered_map<std::string_view, const Routine*> all;
    for (const Routine& routine : routines) all[routine.name] = &routine;
    return all;
  }();
  const auto found = by_name.find(name);
  return found == by_name.end() ? unknown : *found->second;
}

}  // namespace mpireq::format
