// Makes a run's folder stand alone, and reads back what that left there.
#pragma once

#include <string>
#include <vector>

#include "report/analyse/run.hpp"
#include "report/load/files.hpp"
#include "report/symbolize/symbolizer.hpp"
#include "report/view/options.hpp"

namespace mpireq::view {

// Turns the states of dead ranks into reports, and saves the symbols and what the options tell of
// the run's end. What fails is named on standard error and left as it was.
void collect(const analyse::Run& run, const std::vector<load::RankFile>& states,
             const symbolize::Symbolizer& symbolizer, const Options& options);

bool was_ended(const analyse::Run& run);
int saved_exit_status(const analyse::Run& run);

// The run's own at once; those of other runs only if a file turns out to be gone. Adds its own file
// to the run's unreadable ones if it is.
void restore_symbols(analyse::Run& run, symbolize::Symbolizer& symbolizer);

}  // namespace mpireq::view
