// The words for findings and notes, which the text and the HTML share.
#pragma once

#include <cstddef>
#include <string>
#include <vector>

#include "report/analyse/run.hpp"

namespace mpireq::render {

// What stands between a finding's message and its stack: ranks, arguments, variants, details.
std::vector<std::string> lines_of(const analyse::Finding& finding);

// What leads up to a call: "created by ", "at ".
std::string lead_of(const analyse::Finding& finding);
std::string lead_of(const analyse::Related& related);

std::string describe(const analyse::Job& job, const analyse::Pending& pending);
std::string describe(const analyse::Job& job, const analyse::Note& note);
std::string describe(const analyse::Suppression& suppression);
std::string describe(const analyse::BaselineUse& baseline);
std::string line_of(const analyse::Suppression& suppression);  // as in its file
std::string name_other_runs(const analyse::Run& run, std::size_t most);

}  // namespace mpireq::render
