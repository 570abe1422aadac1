// Explains why sites have no line, or no source text.
#include <fmt/core.h>

#include <array>
#include <set>

#include "report/analyse/analyses.hpp"
#include "report/symbolize/frames.hpp"

namespace mpireq::analyse {
namespace {

namespace gap = symbolize::gap;
using symbolize::Location;

struct Explanation {
  std::string_view gap;
  std::string Location::*name;
  std::string_view before;
  std::string_view after;
};

constexpr std::array explanations{
    Explanation{gap::rebuilt, &Location::module_path,
                "rebuilt since the run, so shown as offsets: ", "; run the job again to see lines"},
    Explanation{gap::not_found, &Location::module_path, "not found here, so shown as offsets: ",
                "; run mpireq-view --collect where the job ran, and the folder keeps its lines"},
    Explanation{gap::no_debug_info, &Location::module, "no debug information in ",
                ", so calls there show as module+offset; to see files and lines, add -g when "
                "compiling or install the debug package"},
    Explanation{gap::source_changed, &Location::file,
                "edited since it was built, so not quoted: ", ""},
};

std::string some_of(const std::set<std::string>& names) {
  constexpr std::size_t most = 4;
  std::string text;
  std::size_t shown = 0;
  for (const std::string& name : names) {
    if (shown == most) return fmt::format("{} and {} more", text, names.size() - most);
    text += fmt::format("{}{}", shown++ == 0 ? "" : ", ", name);
  }
  return text;
}

}  // namespace

void explain_gaps(Job& job) {
  std::set<const Location*> shown;
  std::vector<const Site*> sites = job.sites_by_time();
  for (const Place& place : job.hang.places) {
    if (place.current && place.role == Role::holds_up) sites.push_back(&job.sites[*place.current]);
  }
  for (const Site* site : sites) {
    if (!site->stack.empty()) shown.insert(site->stack[symbolize::user_frame(site->stack)]);
    // The user's own frame may be the very one that was lost.
    for (const Location* frame : site->stack) {
      if (frame->gap == gap::rebuilt && !frame->runtime) shown.insert(frame);
    }
  }
  for (const Explanation& explanation : explanations) {
    std::set<std::string> names;
    for (const Location* frame : shown) {
      if (frame->gap == explanation.gap) names.insert(frame->*explanation.name);
    }
    if (names.empty()) continue;
    job.notes.push_back(
        {fmt::format("{}{}{}", explanation.before, some_of(names), explanation.after)});
  }
}

}  // namespace mpireq::analyse
