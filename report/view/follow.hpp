// --watch: shows a running job again and again.
#pragma once

#include "report/analyse/run.hpp"
#include "report/symbolize/symbolizer.hpp"
#include "report/view/options.hpp"

namespace mpireq::view {

// Returns the run once none of its ranks is running. Throws as open_run() does.
analyse::Run follow(Options options, symbolize::Symbolizer& symbolizer);

}  // namespace mpireq::view
