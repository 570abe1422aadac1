// A frame of a stack, in the terms of the source.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "report/format/fields.hpp"

namespace mpireq::symbolize {

// Why a location lacks its line, or the line's text. These words are in the JSON.
namespace gap {
inline constexpr std::string_view no_debug_info = "no_debug_info";
inline constexpr std::string_view rebuilt = "rebuilt";
inline constexpr std::string_view not_found = "not_found";
inline constexpr std::string_view source_changed = "source_changed";
}  // namespace gap

// What is not known is empty or 0.
struct Location {
  MPIREQ_RECORD;
  MPIREQ_FIELD(std::string, function);  // demangled in full
  MPIREQ_FIELD(std::string, file);      // from the folder it was compiled in, if it lies there
  MPIREQ_FIELD(std::uint64_t, line) = 0;
  MPIREQ_FIELD(std::string, module);  // "libfoo.so"
  MPIREQ_FIELD(std::string, path);    // of `file`, in full
  MPIREQ_FIELD(std::string, source);  // the text of `line`
  MPIREQ_FIELD(std::string, module_path);
  MPIREQ_FIELD(std::uint64_t, offset) = 0;  // the return address in the module, if there is no line
  MPIREQ_FIELD(bool, inlined) = false;      // into the next frame
  MPIREQ_FIELD(bool, runtime) = false;      // start-up code that the user never wrote, below main
  MPIREQ_FIELD(std::string, gap);
};

// Innermost first. The Symbolizer owns the locations, and equal ones have one address.
using Stack = std::vector<const Location*>;

}  // namespace mpireq::symbolize
