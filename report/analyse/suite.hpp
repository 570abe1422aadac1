// Tells which tests have a finding.
#pragma once

#include <string>

#include "report/analyse/run.hpp"

namespace mpireq::analyse {

// Its --name, or else its program's.
std::string test_name(const Job& job);

// Fills Finding::tests. In a suite, of the findings with one check and line only the first of the
// gravest stands; it lists the tests and the stacks of the others, which become repeats.
void list_tests(Run& run);

}  // namespace mpireq::analyse
