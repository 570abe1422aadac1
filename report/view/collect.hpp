// Makes a run's folder stand alone, and reads back what that left there.
#pragma once

#include <string>
#include <vector>

#include "report/analyse/run.hpp"
#include "report/load/files.hpp"
#include "report/symbolize/symbolizer.hpp"

namespace mpireq::view {

// Turns the states of dead ranks into reports, and saves the symbols and `ended`. What fails is
// named on standard error and left as it was.
void collect(const analyse::Run& run, const std::vector<load::RankFile>& states,
             const symbolize::Symbolizer& symbolizer, bool ended);

bool was_ended(const analyse::Run& run);

// Returns the files that it could not read.
std::vector<analyse::Unreadable> restore_symbols(const std::string& folder,
                                                 symbolize::Symbolizer& symbolizer);

}  // namespace mpireq::view
