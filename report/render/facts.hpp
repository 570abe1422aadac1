// All that is known of one call site or routine, in words: for --details and the HTML.
#pragma once

#include <string>
#include <vector>

#include "report/analyse/profile.hpp"

namespace mpireq::render {

struct Fact {
  MPIREQ_RECORD;
  MPIREQ_FIELD(std::string, label);
  MPIREQ_FIELD(std::string, text);
};

// Some rank must have these figures.
std::vector<Fact> facts_of(const analyse::Figures& figures);
std::vector<Fact> facts_of(const analyse::Site& site);

}  // namespace mpireq::render
