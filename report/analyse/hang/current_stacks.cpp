// The stacks that were taken from running threads, as far as they tell places apart.
#include <fmt/core.h>

#include <algorithm>

#include "report/analyse/hang/steps.hpp"
#include "report/symbolize/frames.hpp"
#include "report/symbolize/names.hpp"

namespace mpireq::analyse {

namespace {

const symbolize::Location* users_frame(const Site& site) {
  return site.stack.empty() ? nullptr : site.stack[symbolize::user_frame(site.stack)];
}

}  // namespace

StackKey key_of(const Job& job, const CurrentStack& current, std::optional<SiteId> call) {
  const Site& site = job.sites[current.site];
  const symbolize::Location* frame = users_frame(site);
  if (!frame) return {};
  if (call) {
    // MPI's own frames differ from one sample to the next, and so do the lines of a polling loop.
    // A callback does not, nor a function that the loop calls between its polls.
    const Site& caller = job.sites[*call];
    const auto is_same = [&](const auto* each) { return each->function == frame->function; };
    if (caller.stack.empty() || users_frame(caller)->module != frame->module ||
        std::ranges::any_of(caller.stack, is_same)) {
      return {};
    }
  }
  const auto outer = std::ranges::find(site.stack, frame);
  if (current.motion == "moving") return {frame->function, {outer + 1, site.stack.end()}};
  return {current.motion, {outer, site.stack.end()}};
}

std::string name_line(const Site& site) {
  const symbolize::Location* frame = users_frame(site);
  if (!frame) return "unknown code";
  const std::string function = symbolize::short_name(frame->function);
  if (frame->line == 0) {
    return function.empty() ? frame->module : fmt::format("{} ({})", function, frame->module);
  }
  return fmt::format("{}{}{}:{}", function, function.empty() ? "" : " at ",
                     symbolize::base_name(frame->file), frame->line);
}

}  // namespace mpireq::analyse
