// From a folder to a run that is ready to show.
#pragma once

#include "report/analyse/run.hpp"
#include "report/symbolize/symbolizer.hpp"
#include "report/view/options.hpp"

namespace mpireq::view {

// Loads, merges, collects if asked to, analyses and suppresses. One symbolizer can serve many
// calls. Throws std::runtime_error if nothing is readable.
analyse::Run open_run(const Options& options, symbolize::Symbolizer& symbolizer);

// Names on standard error the files that were left out, each with its cause.
void name_unreadable(const analyse::Run& run);

}  // namespace mpireq::view
