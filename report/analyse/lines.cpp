#include "report/analyse/lines.hpp"

#include <algorithm>
#include <map>
#include <tuple>

#include "report/symbolize/frames.hpp"
#include "report/symbolize/names.hpp"

namespace mpireq::analyse {
namespace {

using LineKey = std::tuple<std::string_view, std::string_view, std::string_view, std::uint64_t>;

LineKey line_key(const Site& site) {
  if (site.stack.empty()) return {site.routine, "", "", 0};
  const symbolize::Location& frame = *site.stack[symbolize::user_frame(site.stack)];
  if (frame.line != 0) return {site.routine, frame.path, frame.file, frame.line};
  return {site.routine, frame.module_path, frame.function, frame.offset};
}

// A stack's frames in the order in which they are compared: the callers outwards, a null, and then
// the user's frame and the libraries inwards.
struct ComparedStack {
  LineStack* stack = nullptr;
  symbolize::Stack frames;
  std::size_t callers = 0;

  explicit ComparedStack(LineStack& of) : stack(&of) {
    const symbolize::Stack& all = of.site->stack;
    const std::size_t inner = std::min(symbolize::user_frame(all) + 1, all.size());
    callers = all.size() - inner;
    frames.assign(all.begin() + static_cast<std::ptrdiff_t>(inner), all.end());
    frames.push_back(nullptr);
    frames.insert(frames.end(), all.rbegin() + static_cast<std::ptrdiff_t>(callers), all.rend());
  }

  std::string_view relation(std::size_t depth) const {
    if (depth < callers) return "from";
    return depth == callers + 1 ? "in" : "through";
  }
};

using StackGroup = std::vector<const ComparedStack*>;
using StackBranches = std::map<const symbolize::Location*, StackGroup>;

void add_forks(const StackBranches& branches, std::size_t depth) {
  std::map<std::string, int> names;
  std::map<std::pair<std::string, std::uint64_t>, int> lines;
  for (const auto& [frame, group] : branches) {
    if (frame == nullptr) continue;
    const std::string name = symbolize::short_name(frame->function);
    ++names[name];
    ++lines[{name, frame->line}];
  }
  for (const auto& [frame, group] : branches) {
    if (frame == nullptr) continue;
    const std::string name = symbolize::short_name(frame->function);
    const Fork fork{frame, group.front()->relation(depth), names[name] > 1,
                    frame->line != 0 && lines[{name, frame->line}] > 1};
    for (const ComparedStack* one : group) one->stack->forks.push_back(fork);
  }
}

void find_forks(std::vector<LineStack>& stacks) {
  const std::vector<ComparedStack> compared(stacks.begin(), stacks.end());
  std::vector<std::pair<StackGroup, std::size_t>> alike(1);  // up to that depth
  for (const ComparedStack& one : compared) alike.front().first.push_back(&one);
  while (!alike.empty()) {
    const auto [group, depth] = std::move(alike.back());
    alike.pop_back();
    StackBranches branches;
    for (const ComparedStack* one : group) {
      if (depth < one->frames.size()) branches[one->frames[depth]].push_back(one);
    }
    if (branches.empty()) continue;
    if (branches.begin()->second.size() < group.size()) add_forks(branches, depth);
    for (auto& [frame, branch] : branches) {
      if (branch.size() > 1) alike.emplace_back(std::move(branch), depth + 1);
    }
  }
}

symbolize::Stack common_frames(const std::vector<LineStack>& stacks) {
  symbolize::Stack common;
  for (const LineStack& one : stacks) {
    const symbolize::Stack& stack = one.site->stack;
    if (stack.empty()) return {};
    const auto user = stack.begin() + static_cast<std::ptrdiff_t>(symbolize::user_frame(stack));
    if (common.empty()) common.assign(user, stack.end());
    common.erase(std::mismatch(common.begin() + 1, common.end(), user + 1, stack.end()).first,
                 common.end());
  }
  return common;
}

Site sum_of_stacks(const std::vector<LineStack>& stacks) {
  Site sum{stacks.front().site->routine, stacks.front().site->kind, common_frames(stacks)};
  std::map<std::int64_t, RankShare> shares;
  for (const LineStack& one : stacks) {
    const Site& site = *one.site;
    sum.figures.CallFigures::add(site.figures);
    for (const RankShare& more : site.figures.by_rank) {
      RankShare& share = shares[more.rank];
      share = {more.rank, share.calls + more.calls, share.time_ns + more.time_ns,
               share.bytes + more.bytes, share.work_ns + more.work_ns};
    }
    if (site.requests) {
      auto& requests = sum.requests ? *sum.requests : sum.requests.emplace();
      const std::uint64_t peak = requests.peak_live + site.requests->peak_live;
      format::add_up(requests, *site.requests);
      requests.peak_live = peak;
    }
    if (!site.arguments) continue;
    format::keep_common(sum.arguments ? *sum.arguments : sum.arguments.emplace(*site.arguments),
                        *site.arguments);
  }
  for (const auto& [rank, share] : shares) sum.figures.by_rank.push_back(share);
  return sum;
}

}  // namespace

std::vector<Line> lines_by_time(const Job& job, Grouping grouping) {
  std::vector<std::vector<LineStack>> folded;
  std::map<LineKey, std::size_t> positions;
  for (const Site* site : job.sites_by_time()) {
    const auto [entry, is_new] = positions.try_emplace(line_key(*site), folded.size());
    if (is_new) folded.emplace_back();
    folded[entry->second].push_back({site});
  }
  std::vector<Line> lines;
  for (std::vector<LineStack>& stacks : folded) {
    if (stacks.size() > 1) find_forks(stacks);
    if (stacks.size() > 1 && grouping == Grouping::line) {
      Site sum = sum_of_stacks(stacks);
      lines.push_back({std::move(stacks), std::move(sum)});
    } else {
      for (LineStack& stack : stacks) lines.push_back({{std::move(stack)}});
    }
  }
  std::stable_sort(lines.begin(), lines.end(), [](const Line& left, const Line& right) {
    return left.site().figures.time_ns > right.site().figures.time_ns;
  });
  return lines;
}

}  // namespace mpireq::analyse
