// How fast each rank has been working since the last look.
#pragma once

#include <cstdint>
#include <map>
#include <string>

#include "report/analyse/run.hpp"

namespace mpireq::watch {

// So far, or in a second.
struct Work {
  double calls = 0;
  double requests = 0;  // created or started
  double bytes = 0;
};

using WorkByRank = std::map<std::int64_t, Work>;

class Rates {
 public:
  // For a rank that it has not seen before, the averages since that started.
  WorkByRank measure(const analyse::Job& job, double now_s);

 private:
  struct Look {
    double at_s = 0;
    WorkByRank done;
  };
  std::map<std::string, Look> looks_;  // by job
};

}  // namespace mpireq::watch
