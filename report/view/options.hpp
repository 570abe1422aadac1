// The command line of mpireq-view, which scripts/options/option_table.py lists.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "report/analyse/fingerprints.hpp"
#include "report/analyse/ranks.hpp"
#include "report/render/formats.hpp"

namespace mpireq::view {

struct Options {
#include "options/viewer_members.inc"

  std::string folder;  // never empty: by default, that of the newest run
  bool folder_was_searched = false;
  analyse::RankFilter ranks;
  std::vector<analyse::Suppression> suppressions;  // what suppression_files hold
  std::optional<analyse::FindingSet> baseline;     // what baseline_file holds
  bool format_was_guessed = false;                 // as --output has an ending that names none
  const render::Format* renderer = nullptr;
  bool ignore_write_errors = false;
};

// Nothing once it has printed the help or the version. Throws std::runtime_error for wrong usage.
std::optional<Options> parse_options(int argc, const char* const* argv);

}  // namespace mpireq::view
