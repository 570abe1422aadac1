// The variable in which a buffer starts.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "report/format/fields.hpp"

namespace mpireq::symbolize {

// What a variable declares at one of its bytes. A complex number is two real ones.
struct Scalar {
  MPIREQ_RECORD;
  MPIREQ_FIELD(bool, is_real) = false;  // otherwise an integer, an enum, a truth value or a pointer
  MPIREQ_FIELD(std::uint64_t, bytes) = 0;
  MPIREQ_FIELD(std::uint64_t, run) = 0;  // how many bytes from there on hold only its like
  MPIREQ_FIELD(std::string, name);       // "cell.mass"
  MPIREQ_FIELD(std::string, type);
};

// No name and no size if none was found.
struct Variable {
  MPIREQ_RECORD;
  MPIREQ_FIELD(std::string, name);
  MPIREQ_FIELD(std::string, type);  // "array of 4 int"; may be empty
  MPIREQ_FIELD(bool, is_common_block) = false;
  MPIREQ_FIELD(std::uint64_t, size) = 0;
  MPIREQ_FIELD(std::uint64_t, offset) = 0;  // of the buffer
  // From the buffer's start to the end of the largest object that may lie there instead.
  MPIREQ_FIELD(std::uint64_t, room) = 0;
  // Its own, and then those of the others that may lie there. None if any is in doubt.
  MPIREQ_FIELD(std::vector<Scalar>, scalars);
};

}  // namespace mpireq::symbolize
