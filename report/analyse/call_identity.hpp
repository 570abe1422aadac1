// Recognises a call in another build of the program, where addresses, lines and folders differ.
#pragma once

#include <compare>
#include <cstddef>
#include <cstdint>
#include <initializer_list>
#include <optional>
#include <string>
#include <vector>

#include "report/symbolize/location.hpp"

namespace mpireq::analyse {

struct FrameIdentity {
  std::string function;        // with the base name of its file
  std::string text;            // of the line, without spaces; empty if it is not known
  std::uint64_t position = 0;  // the line, or else the offset

  std::strong_ordering operator<=>(const FrameIdentity&) const = default;
};

struct CallIdentity {
  std::string kind;  // what must be the same besides the stack, such as a check and a routine
  FrameIdentity call;
  std::vector<FrameIdentity> callers;  // the user's own, innermost first

  std::strong_ordering operator<=>(const CallIdentity&) const = default;
};

CallIdentity identify_call(std::string kind, const symbolize::Stack& stack);

// Ways in which two calls of one kind, in one function, can be alike. The strictest is first.
using Likeness = bool(const CallIdentity& before, const CallIdentity& after);
Likeness is_unmoved;
Likeness has_same_text;
Likeness has_same_text_at_call;  // callers may be edited, or lost to tail calls
Likeness is_in_same_function;

// For each of `after`, its partner's index in `before`. No call has two partners. Each likeness in
// turn pairs the calls that are left, in the order given.
std::vector<std::optional<std::size_t>> pair_calls(const std::vector<CallIdentity>& before,
                                                   const std::vector<CallIdentity>& after,
                                                   std::initializer_list<Likeness*> likenesses);

}  // namespace mpireq::analyse
