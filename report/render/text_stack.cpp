#include "report/render/text_stack.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "report/analyse/words.hpp"
#include "report/symbolize/frames.hpp"
#include "report/symbolize/names.hpp"

namespace mpireq::render {
namespace {

using symbolize::Location;

std::size_t room_after(std::string_view text, std::size_t width) {
  return width - std::min(width, columns(text));
}

void write_source(Page& page, const Location& frame) {
  if (frame.source.empty()) return;
  // Deep indentation would push the call off the page.
  const std::string_view code = analyse::trim(frame.source);
  const std::size_t indent = std::min<std::size_t>(frame.source.find_first_not_of(" \t"), 4);
  std::string text = std::string(indent, ' ') + std::string(code);
  std::replace(text.begin(), text.end(), '\t', ' ');
  page.line(fmt::format("{:>7} | {}", frame.line, text));
}

}  // namespace

std::string place_of(const Location& frame) {
  return frame.line != 0 ? fmt::format("{}:{}", frame.file, frame.line)
                         : fmt::format("{}+{:#x}", frame.module, frame.offset);
}

std::string name_frame(const Location& frame, std::size_t width) {
  std::string function = symbolize::short_name(frame.function);
  std::string file = frame.file;
  const auto place = [&] {
    if (frame.line == 0) return function.empty() ? place_of(frame) : " (" + place_of(frame) + ")";
    return fmt::format("{}{}:{}", function.empty() ? "" : " at ", file, frame.line);
  };
  const auto too_wide = [&] { return columns(function) + columns(place()) > width; };
  // What is left of a path must not pass for a whole one.
  for (std::size_t slash = 0; too_wide() && slash != std::string::npos;) {
    slash = frame.file.find('/', slash + 1);
    file = slash == std::string::npos ? std::string(symbolize::base_name(frame.file))
                                      : "..." + frame.file.substr(slash);
  }
  while (too_wide() && function.find("::") != function.rfind("::")) {
    function.erase(0, function.find("::") + 2);
  }
  constexpr std::size_t least = 16;
  if (too_wide()) function = clip(function, std::max(room_after(place(), width), least));
  if (too_wide()) file = clip(file, std::max(room_after(function + " at :123456", width), least));
  return function + place();
}

std::string name_site(const analyse::Site& site, std::size_t width) {
  if (site.stack.empty()) return site.routine.empty() ? "unknown code" : site.routine;
  const Location& frame = *site.stack[symbolize::user_frame(site.stack)];
  if (!format::is_call(site.routine)) return name_frame(frame, width);
  const std::string lead = site.routine + (frame.function.empty() ? " at " : " in ");
  return lead + name_frame(frame, room_after(lead, width));
}

void write_stack(Page& page, std::string_view lead, const analyse::Site& site,
                 std::size_t callers) {
  const std::string head = fmt::format("  {}", lead);
  page.line(head + name_site(site, room_after(head, page_width)));
  write_source_and_callers(page, site, callers);
}

void write_source_and_callers(Page& page, const analyse::Site& site, std::size_t callers) {
  if (site.stack.empty()) return;
  const auto write_frame = [&](const std::string& words, std::size_t index) {
    page.line(words + name_frame(*site.stack[index], room_after(words, page_width)), Style::faint);
  };

  const std::size_t user = symbolize::user_frame(site.stack);
  write_source(page, *site.stack[user]);
  if (user > 0) {
    write_frame(
        user == 1 ? "    through " : fmt::format("    through {} library frames, from ", user),
        user - 1);
  }
  const std::size_t depth = symbolize::program_depth(site.stack);
  const std::size_t shown = std::min(depth, user + 1 + callers);
  for (std::size_t index = user + 1; index < shown; ++index) write_frame("    called from ", index);
  if (callers <= 1) return;
  if (shown < depth) {
    page.line("    and " + analyse::counted(depth - shown, "more caller"), Style::faint);
  } else if (site.truncated && depth == site.stack.size()) {
    page.line(site.routine.empty() ? "    and more callers, which could not be read"
                                   : "    and more callers, past --stack-depth",
              Style::faint);
  }
}

}  // namespace mpireq::render
