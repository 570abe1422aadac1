// From a folder to a run that is ready to show.
#pragma once

#include <stdexcept>
#include <string>
#include <utility>
#include <vector>

#include "report/analyse/run.hpp"
#include "report/load/runs.hpp"
#include "report/symbolize/symbolizer.hpp"
#include "report/view/options.hpp"

namespace mpireq::view {

// There is no rank to show. The files that were left out may be why.
struct NothingToShow : std::runtime_error {
  NothingToShow(const std::string& message, std::vector<analyse::Unreadable> files)
      : std::runtime_error(message), unreadable(std::move(files)) {}

  std::vector<analyse::Unreadable> unreadable;
};

// Not because of --rank: the run has none.
struct NoRank : NothingToShow {
  using NothingToShow::NothingToShow;
};

// Loads, merges, collects if asked to, analyses and suppresses. One symbolizer can serve many
// calls. Throws NothingToShow, or std::runtime_error if a folder cannot be read.
analyse::Run open_run(const Options& options, symbolize::Symbolizer& symbolizer);

// Its steps. The first gives a run with no job if no file can be read.
analyse::Run analyse_run(load::RunFiles files, const Options& options,
                         symbolize::Symbolizer& symbolizer);
void sift_findings(analyse::Run& run, const Options& options);
analyse::Run open_suite(const Options& options, symbolize::Symbolizer& symbolizer);

}  // namespace mpireq::view
