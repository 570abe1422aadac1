// Where some ranks spend the time that they have over the others.
#pragma once

#include <vector>

#include "report/symbolize/location.hpp"

namespace mpireq::analyse::waits {

// The samples of the others have negative weights.
struct WeightedStack {
  const symbolize::Stack* stack;
  double weight;
};

// From the outermost frame inwards, for as long as one function has half of the excess.
symbolize::Stack find_hot_stack(std::vector<WeightedStack> stacks);

}  // namespace mpireq::analyse::waits
