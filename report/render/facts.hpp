// All that is known of one call site or routine, in words: for --details and the HTML.
#pragma once

#include <string>
#include <vector>

#include "report/analyse/profile.hpp"

namespace mpireq::render {

struct Fact {
  std::string label;
  std::string text;

  static void fields(auto& self, auto& field) {
    field("label", self.label);
    field("text", self.text);
  }
};

// Some rank must have these figures.
std::vector<Fact> facts_of(const analyse::Figures& figures);
std::vector<Fact> facts_of(const analyse::Site& site);

}  // namespace mpireq::render
