// The profile's rows: call sites, folded by routine and the user's line.
#pragma once

#include <optional>
#include <string_view>
#include <vector>

#include "report/analyse/run.hpp"

namespace mpireq::analyse {

enum class Grouping { line, stack };

// A frame at which a stack parts from others of its line.
struct Fork {
  const symbolize::Location* frame = nullptr;
  std::string_view relation;  // "from" a caller, "in" the line's function, "through" a library
  bool shares_name = false;   // with the frame that one of the others has there
  bool shares_line = false;   // too, as instances of one template do
};

struct LineStack {
  const Site* site = nullptr;
  std::vector<Fork> forks;  // no other stack of the line has the same ones
};

struct Line {
  std::vector<LineStack> stacks;  // the most time first
  // Of several stacks. Its own stack is what they have in common, from the user's line outwards,
  // and its peak of live requests is the sum of theirs.
  std::optional<Site> sum;

  const Site& site() const { return sum ? *sum : *stacks.front().site; }
};

// Those of the selected ranks, the most time first. Grouped by stack, each has one stack.
std::vector<Line> lines_by_time(const Job& job, Grouping grouping = Grouping::line);

}  // namespace mpireq::analyse
