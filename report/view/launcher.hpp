// What mpireq-run asks: mpireq-view --launcher STEP [options] -- [words]. It is not for users.
//
//   check       FILE                          can these suppressions be used?
//   start       OUTER_FOLDER OUTER_RUN        marks the start of the run
//   unfinished                                has a rank left a state?
//   finish      FAILED NAMED_FOLDER COMMAND   collects and shows the run; does it pass?
#pragma once

#include <span>

namespace mpireq::view {

// `arguments` start at STEP. The answer never depends on whether anything could be printed.
bool answer_launcher(std::span<char*> arguments);

}  // namespace mpireq::view
