// A hash of a row of basic types that does not depend on how datatypes divide the row.
#pragma once

#include <cstdint>

#include "report/format/schema/collectives.hpp"

namespace mpireq::track {

// The row as a polynomial with one term for each byte, so that rows can be joined.
struct SignatureHash {
  std::uint64_t bytes = 0;
  std::uint64_t polynomial = 0, power = 1;
  std::uint64_t basic = 0;       // a hash of the name of its one basic type; 0 if it has several
  std::uint32_t basic_type = 0;  // the serial number of that
  std::uint8_t matches = 0;      // from state::matches

  static SignatureHash of_basic(std::uint64_t name, std::uint64_t bytes) {
    return SignatureHash{1, name | 1, 0x2545'f491'4f6c'dd1d, name}.repeated(bytes);
  }

  void append(SignatureHash more) {
    if (more.bytes == 0) return;
    if (bytes == 0) {
      *this = more;
      return;
    }
    bytes += more.bytes;
    polynomial = polynomial * more.power + more.polynomial;
    power *= more.power;
    matches |= more.matches;
    if (basic != more.basic) basic = basic_type = 0;
  }

  SignatureHash repeated(std::uint64_t count) const {
    SignatureHash whole;
    for (SignatureHash part = *this; count != 0; count /= 2, part.append(part)) {
      if (count % 2 != 0) whole.append(part);
    }
    return whole;
  }

  // Of `count` such rows. 0 if they are empty.
  std::uint64_t value(std::uint64_t count) const {
    if (count * bytes == 0) return 0;
    return state::scramble((basic != 0 ? basic : repeated(count).polynomial) + count * bytes);
  }
};

}  // namespace mpireq::track
