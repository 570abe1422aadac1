#include "report/html/calls.hpp"

#include <algorithm>
#include <set>
#include <span>

#include "report/analyse/words.hpp"
#include "report/render/text_stack.hpp"
#include "report/symbolize/frames.hpp"
#include "report/symbolize/names.hpp"

namespace mpireq::html {
namespace {

const std::string& whole_path(const symbolize::Location& frame) {
  return frame.path.empty() ? frame.file : frame.path;
}

void write_frames(json::Writer& out, const symbolize::Stack& frames) {
  std::map<std::string_view, std::set<std::string_view>> files, paths;
  for (const symbolize::Location* frame : frames) {
    files[symbolize::base_name(frame->file)].insert(whole_path(*frame));
    paths[frame->file].insert(whole_path(*frame));
  }
  // A file's name keeps as much of its path as tells it from the others.
  out.objects("frames", frames, [&](const symbolize::Location* frame) {
    symbolize::Location shown = *frame;
    if (paths[frame->file].size() > 1) shown.file = whole_path(*frame);
    out("place", render::place_of(shown));
    const std::string_view name = symbolize::base_name(frame->file);
    if (files[name].size() == 1) shown.file = name;
    out("brief_place", render::place_of(shown));
    std::string source(analyse::trim(frame->source));
    std::ranges::replace(source, '\t', ' ');
    out("name", symbolize::short_name(frame->function));
    out("function", frame->function);
    out("module", frame->module);
    out("line", frame->line);
    out("source", source);
  });
}

}  // namespace

void Calls::write(json::Writer& out) const {
  Numbering<const symbolize::Location*> frames;
  out.objects("calls", calls_.items(), [&](const Call& call) {
    const auto& [routine, whole, truncated] = call;
    const auto stack = std::span(whole).first(symbolize::program_depth(whole));
    out("routine", format::is_call(routine) ? routine : "");
    out.key("stack").array(stack, [&](const auto* frame) { out.value(frames.number(frame)); });
    out("user", symbolize::user_frame(whole));
    out("truncated", truncated && stack.size() == whole.size());
  });
  write_frames(out, frames.items());
}

}  // namespace mpireq::html
