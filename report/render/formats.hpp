// The table of output formats.
#pragma once

#include <cstddef>
#include <cstdio>
#include <span>
#include <string>
#include <string_view>

#include "report/analyse/run.hpp"

namespace mpireq::render {

struct Settings {
  bool colour = false;
  bool brief = false;
  bool details = false;
  std::size_t top = 8;  // rows in each table of the text
  std::string command;  // shows this run again, when pasted into a shell
};

struct Format {
  std::string_view name;
  // Need not check its writes: the caller checks the file.
  void (*write)(const analyse::Run& run, const Settings& settings, std::FILE* file);
};

std::span<const Format> formats();

void write_text(const analyse::Run& run, const Settings& settings, std::FILE* file);
void write_json(const analyse::Run& run, const Settings& settings, std::FILE* file);
void write_csv(const analyse::Run& run, const Settings& settings, std::FILE* file);
void write_html(const analyse::Run& run, const Settings& settings, std::FILE* file);  // in html/

// A file of suppressions that hides the run's findings.
void write_suppressions(const analyse::Run& run, std::FILE* file);

}  // namespace mpireq::render
