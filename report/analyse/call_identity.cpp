#include "report/analyse/call_identity.hpp"

#include <algorithm>
#include <map>
#include <utility>

#include "report/symbolize/frames.hpp"
#include "report/symbolize/names.hpp"

namespace mpireq::analyse {
namespace {

// Other bytes may not come back from a JSON report as they were.
std::string visible_ascii(std::string text) {
  std::erase_if(text, [](unsigned char byte) { return byte <= ' ' || byte > '~'; });
  return text;
}

FrameIdentity identify_frame(const symbolize::Location& frame) {
  // The debug information of an inlined function may lack its scopes.
  std::string function = symbolize::short_name(frame.function);
  if (const auto scope = function.rfind("::"); scope != std::string::npos) {
    function.erase(0, scope + 2);
  }
  const std::string file = frame.line != 0 ? std::string(symbolize::base_name(frame.file))
                                           : frame.module.substr(0, frame.module.find(".so"));
  return {visible_ascii(file + '/' + function), visible_ascii(frame.source),
          frame.line != 0 ? frame.line : frame.offset};
}

bool has_functions_among(const std::vector<FrameIdentity>& some,
                         const std::vector<FrameIdentity>& all) {
  auto next = some.begin();
  for (const FrameIdentity& frame : all) {
    if (next != some.end() && next->function == frame.function) ++next;
  }
  return next == some.end();
}

}  // namespace

CallIdentity identify_call(std::string kind, const symbolize::Stack& stack) {
  CallIdentity identity{.kind = std::move(kind)};
  if (stack.empty()) return identity;
  const std::size_t user = symbolize::user_frame(stack);
  const std::size_t depth = symbolize::program_depth(stack);
  const bool has_lines = symbolize::has_user_frame(stack);
  identity.call = identify_frame(*stack[user]);
  for (std::size_t index = user + 1; index < depth; ++index) {
    if (has_lines && !symbolize::has_user_frame({stack[index]})) continue;
    identity.callers.push_back(identify_frame(*stack[index]));
  }
  return identity;
}

bool is_unmoved(const CallIdentity& before, const CallIdentity& after) { return before == after; }

bool has_same_text(const CallIdentity& before, const CallIdentity& after) {
  return before.call.text == after.call.text &&
         std::ranges::equal(before.callers, after.callers, [](const auto& one, const auto& other) {
           return one.function == other.function && one.text == other.text;
         });
}

bool has_same_text_at_call(const CallIdentity& before, const CallIdentity& after) {
  const bool is_known = !before.call.text.empty() && !after.call.text.empty();
  return (!is_known || before.call.text == after.call.text) &&
         (has_functions_among(before.callers, after.callers) ||
          has_functions_among(after.callers, before.callers));
}

bool is_in_same_function(const CallIdentity& before, const CallIdentity& after) {
  return before.call.function == after.call.function;
}

std::vector<std::optional<std::size_t>> pair_calls(const std::vector<CallIdentity>& before,
                                                   const std::vector<CallIdentity>& after,
                                                   std::initializer_list<Likeness*> likenesses) {
  std::map<std::pair<std::string, std::string>, std::vector<std::size_t>> unpaired;
  for (std::size_t index = 0; index < before.size(); ++index) {
    unpaired[{before[index].kind, before[index].call.function}].push_back(index);
  }
  std::vector<std::optional<std::size_t>> partners(after.size());
  for (Likeness* is_like : likenesses) {
    for (std::size_t index = 0; index < after.size(); ++index) {
      if (partners[index]) continue;
      auto& candidates = unpaired[{after[index].kind, after[index].call.function}];
      const auto found = std::ranges::find_if(
          candidates, [&](std::size_t one) { return is_like(before[one], after[index]); });
      if (found == candidates.end()) continue;
      partners[index] = *found;
      candidates.erase(found);
    }
  }
  return partners;
}

}  // namespace mpireq::analyse
