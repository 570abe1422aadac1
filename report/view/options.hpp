// The command line of mpireq-view.
#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <vector>

#include "report/analyse/ranks.hpp"
#include "report/format/checks.hpp"
#include "report/render/formats.hpp"

namespace mpireq::view {

struct Options {
  std::string folder;  // never empty: by default, that of the newest run
  bool folder_was_searched = false;
  std::string state_folder;
  std::string run;
  bool collect = false;
  bool ended = false;
  int exit_status = 0;
  bool watch = false;

  analyse::RankFilter ranks;
  std::vector<std::string> suppression_files;
  std::vector<analyse::Suppression> suppressions;  // what they hold
  std::optional<format::Severity> fail_on;
  bool allow_incomplete = false;

  const render::Format* format = nullptr;
  std::string output;  // empty for standard output
  bool brief = false;
  bool details = false;
  bool print_suppressions = false;
  std::size_t top = render::Settings().top;
};

// Nothing once it has printed the help or the version. Throws std::runtime_error for wrong usage.
std::optional<Options> parse_options(int argc, const char* const* argv);

}  // namespace mpireq::view
