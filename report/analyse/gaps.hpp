// Explains why sites have no line, or no source text.
#pragma once

#include "report/analyse/run.hpp"

namespace mpireq::analyse {

// Adds one note for each cause, naming the files.
void explain_gaps(Job& job);

}  // namespace mpireq::analyse
