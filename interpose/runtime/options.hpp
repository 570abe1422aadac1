// The MPIREQ_* variables, which scripts/options/option_table.py lists.
#pragma once

#include <string>
#include <vector>

namespace mpireq::runtime {

struct Options {
#include "options/library_members.inc"

  // One line for each variable that is unknown or has a bad value. Its default stays.
  std::vector<std::string> complaints;
};

inline constexpr int deepest_stack = Options::most_stack_depth;

Options parse_options(const char* const* environment);

// This process's, read at the first call.
const Options& options();

// options().quiet, which this tells without memory.
bool is_quiet() noexcept;

}  // namespace mpireq::runtime
