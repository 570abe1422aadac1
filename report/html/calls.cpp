// Stacks, with each frame written once.
#include <algorithm>

#include "report/html/job_data.hpp"
#include "report/render/text_stack.hpp"
#include "report/symbolize/frames.hpp"
#include "report/symbolize/names.hpp"

namespace mpireq::html {

void write_calls(JobData& data) {
  auto& out = data.out;
  Numbering<symbolize::Location> frames;
  out.objects("calls", data.calls.items(), [&](const analyse::Site* site) {
    const auto stack = std::span(site->stack).first(symbolize::program_depth(site->stack));
    out("routine", format::is_call(site->routine) ? site->routine : "");
    out.key("stack").array(stack, [&](const auto* frame) { out.value(frames.number(frame)); });
    out("user", symbolize::user_frame(site->stack));
    out("truncated", site->truncated && stack.size() == site->stack.size());
  });
  out.objects("frames", frames.items(), [&](const symbolize::Location* frame) {
    std::string source(analyse::trim(frame->source));
    std::ranges::replace(source, '\t', ' ');
    out("name", symbolize::short_name(frame->function));
    out("function", frame->function);
    out("module", frame->module);
    out("place", render::place_of(*frame));
    out("line", frame->line);
    out("source", source);
  });
}

}  // namespace mpireq::html
