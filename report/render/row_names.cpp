#include "report/render/row_names.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "report/render/text_stack.hpp"
#include "report/symbolize/frames.hpp"
#include "report/symbolize/names.hpp"

namespace mpireq::render {
namespace {

// The least room in which name_frame() cuts no name.
std::size_t least_width(const symbolize::Location& frame) {
  symbolize::Location brief = frame;
  brief.file = symbolize::base_name(frame.file);
  return columns(name_frame(brief, SIZE_MAX));
}

std::string name_fork(const analyse::Fork& fork, std::size_t width) {
  const symbolize::Location& frame = *fork.frame;
  if (fork.shares_line) return fmt::format("{} at {}", frame.function, place_of(frame));
  if (frame.line == 0 && !frame.function.empty() && !fork.shares_name) {
    return symbolize::short_name(frame.function);
  }
  return name_frame(frame, std::max(width, least_width(frame)));
}

}  // namespace

std::string name_row(const analyse::Site& site, std::size_t width) {
  if (site.stack.empty()) return name_site(site, width);
  const std::size_t least =
      columns(site.routine + " in ") + least_width(*site.stack[symbolize::user_frame(site.stack)]);
  return name_site(site, std::max(width, least));
}

std::string name_forks(const analyse::LineStack& stack, std::size_t width) {
  std::vector<std::string> parts;
  for (const analyse::Fork& fork : stack.forks) {
    const std::size_t room = width - std::min(width, fork.relation.size() + 1);
    parts.push_back(fmt::format("{} {}", fork.relation, name_fork(fork, room)));
  }
  return parts.empty() ? "with no further frame" : fmt::format("{}", fmt::join(parts, ", "));
}

}  // namespace mpireq::render
