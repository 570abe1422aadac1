#include "report/analyse/waits/hot_stack.hpp"

#include <algorithm>
#include <map>

namespace mpireq::analyse::waits {
namespace {

// The key with the most weight, and that weight.
auto heaviest(const std::vector<WeightedStack>& stacks, auto key_of) {
  std::map<decltype(key_of(stacks.front())), double> weights;
  for (const WeightedStack& each : stacks) weights[key_of(each)] += each.weight;
  return *std::ranges::max_element(weights, {}, [](const auto& each) { return each.second; });
}

}  // namespace

symbolize::Stack find_hot_stack(std::vector<WeightedStack> stacks) {
  double excess = 0;
  for (const WeightedStack& each : stacks) excess += each.weight;
  symbolize::Stack found;
  for (std::size_t depth = 1; excess > 0; ++depth) {
    std::erase_if(stacks, [&](const WeightedStack& each) { return each.stack->size() < depth; });
    if (stacks.empty()) break;
    const auto frame = [&](const WeightedStack& each) {
      return each.stack->end()[-std::ptrdiff_t(depth)];
    };
    const auto function = [&](const WeightedStack& each) {
      return std::pair<std::string_view, std::string_view>(frame(each)->function,
                                                           frame(each)->module);
    };
    const auto line = [&](const WeightedStack& each) { return frame(each)->line; };
    const auto in_function = heaviest(stacks, function);
    if (in_function.second < excess / 2) break;
    std::erase_if(stacks,
                  [&](const WeightedStack& each) { return function(each) != in_function.first; });
    const auto at_line = heaviest(stacks, line);
    std::erase_if(stacks, [&](const WeightedStack& each) { return line(each) != at_line.first; });
    found.insert(found.begin(), frame(stacks.front()));
    if (at_line.second < excess / 2) break;
    excess = at_line.second;
  }
  return found;
}

}  // namespace mpireq::analyse::waits
