// What mpireq-view does: shows a run where, and as, the options say, or answers the launcher.
#pragma once

#include <span>
#include <string>
#include <vector>
#include "report/analyse/run.hpp"
#include "report/symbolize/symbolizer.hpp"
#include "report/view/options.hpp"

namespace mpireq::view {

// False if --fail-on fails it. Throws std::runtime_error if it cannot be read or written.
bool view(const Options& options);

// --watch: shows a running job again and again. Returns the run once none of its ranks is running.
// Throws as open_run() does.
analyse::Run follow(Options options, symbolize::Symbolizer& symbolizer);

// --fail-on: a run passes only if it is complete and has no finding that severe. Tells `say` what
// it did not see, or did not look at.
bool passes_gate(const analyse::Run& run, const Options& options, void (*say)(std::string_view));

// Says why no rank reported, as far as the command shows it, and the way out, in lines.
std::vector<std::string> why_no_report(const std::vector<std::string>& command,
                                       const std::string& folder, bool failed);

// What mpireq-run asks: mpireq-view --launcher STEP [options] -- [words]. It is not for users.
//
//   check       FILE KIND                     can these suppressions, or this baseline, be used?
//   start       OUTER_FOLDER OUTER_RUN        marks the start of the run
//   unfinished                                has a rank left a state?
//   finish      FAILED NAMED_FOLDER COMMAND   collects and shows the run; does it pass?
// `arguments` start at STEP. The answer never depends on whether anything could be printed.
bool answer_launcher(std::span<char*> arguments);

}  // namespace mpireq::view
