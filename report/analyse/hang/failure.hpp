// Tells the rank that failed first from those that were killed after it.
#pragma once

#include <string>

#include "report/analyse/run.hpp"

namespace mpireq::analyse {

struct Failure {
  RankList ranks;  // empty if the states single out none
  std::string summary;
};

Failure find_first_failure(const Job& job);

}  // namespace mpireq::analyse
