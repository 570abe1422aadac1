// A frame of a stack, in the terms of the source.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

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
  std::string function;  // demangled in full
  std::string file;      // from the folder it was compiled in, if it lies there
  std::string path;      // of the same file, in full
  std::uint64_t line = 0;
  std::string source;  // the text of that line
  std::string module;  // "libfoo.so"
  std::string module_path;
  std::uint64_t offset = 0;  // the return address in the module; only where there is no line
  bool inlined = false;      // into the next frame
  bool runtime = false;      // start-up code that the user never wrote, below main
  std::string gap;

  static void fields(auto& self, auto& field) {
    field("function", self.function);
    field("file", self.file);
    field("line", self.line);
    field("module", self.module);
    field("path", self.path);
    field("source", self.source);
    field("module_path", self.module_path);
    field("offset", self.offset);
    field("inlined", self.inlined);
    field("runtime", self.runtime);
    field("gap", self.gap);
  }
};

// Innermost first. The Symbolizer owns the locations, and equal ones have one address.
using Stack = std::vector<const Location*>;

}  // namespace mpireq::symbolize
