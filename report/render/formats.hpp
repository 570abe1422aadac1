// The table of output formats.
#pragma once

#include <array>
#include <cstddef>
#include <cstdio>
#include <span>
#include <string>
#include <string_view>

#include "report/analyse/lines.hpp"
#include "report/analyse/run.hpp"

namespace mpireq::render {

inline constexpr int merged_format = 1;  // of the JSON

struct Settings {
  bool colour = false;
  bool brief = false;
  bool details = false;
  analyse::Grouping grouping = analyse::Grouping::line;
  std::string folder;       // for a format that writes one, and not to the file
  std::size_t top = 8;      // rows in each table of the text
  std::string command;      // shows this run again, when pasted into a shell
  std::string source_root;  // absolute, with no link in it
  format::Severity failing_severity = format::Severity::error;
  bool allow_incomplete = false;
};

// Need not check its writes: the caller checks the file.
using WriteFormat = void(const analyse::Run& run, const Settings& settings, std::FILE* file);
WriteFormat write_text, write_json, write_csv, write_html;  // write_html is in html/
WriteFormat write_sarif, write_junit, write_perfetto, write_otf2;

struct Format {
  std::string_view name;
  WriteFormat* write;
  std::string_view extension{};  // by which -o picks it, besides its name
  bool needs_trace = false;
  bool is_folder = false;
};

// The first is the default.
inline std::span<const Format> formats() {
  static constexpr std::array table{
      Format{"text", write_text, "txt"},
      Format{"json", write_json},
      Format{"csv", write_csv},
      Format{"html", write_html},
      Format{"sarif", write_sarif},
      Format{"junit", write_junit, "xml"},
      Format{.name = "perfetto", .write = write_perfetto, .needs_trace = true},
      Format{.name = "otf2", .write = write_otf2, .needs_trace = true, .is_folder = true},
  };
  return table;
}

// A file of suppressions that hides the run's findings.
void write_suppressions(const analyse::Run& run, std::FILE* file);

}  // namespace mpireq::render
