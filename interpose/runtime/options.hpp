// The MPIREQ_* variables.
#pragma once

#include <string>
#include <vector>

namespace mpireq::runtime {

struct Options {
  std::string output;
  std::string state_dir;
  std::string run;
  bool check = false;
  bool quiet = false;
  double stall_seconds = 120;
  int stack_depth = 16;

  // One line for each variable that is unknown or has a bad value. Its default stays.
  std::vector<std::string> complaints;
};

inline constexpr int deepest_stack = 128;

Options parse_options(const char* const* environment);

// This process's, read at the first call.
const Options& options();

// options().quiet, which this tells without memory.
bool is_quiet() noexcept;

}  // namespace mpireq::runtime
