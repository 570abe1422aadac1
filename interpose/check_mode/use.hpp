// One request's use of one buffer.
#pragma once

#include <optional>

#include "interpose/check_mode/footprint_index.hpp"
#include "interpose/check_mode/frames.hpp"

namespace mpireq::check_mode {

struct Request;
struct Use;

enum class Access : std::uint8_t {
  reads,
  writes,
  keeps,  // the program may use the memory as it likes, but not release it
};

using UseIndex = FootprintIndex<Use>;

struct Use {
  Request* request = nullptr;
  const char* what = nullptr;  // "send buffer", "array of counts"
  Access access = Access::keeps;
  Footprint bytes;
  std::optional<std::uint64_t> sum;
  FrameMark frame;

  // `mutex` guards the rest.
  const state::Site* freed_by = nullptr;  // while its persistent request was inactive
  UseIndex* index = nullptr;
  UseIndex::Place place;
};

}  // namespace mpireq::check_mode
