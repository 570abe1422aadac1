// MPI's rule of type matching.
#pragma once

#include <cstdint>
#include <optional>
#include <string_view>

#include "report/format/schema/messages.hpp"

namespace mpireq::analyse::matching {

struct Difference {
  std::string_view sent;
  std::string_view received;
  std::uint64_t offset = 0;  // in the message's bytes
  bool harmless = false;     // MPI_BYTE against another type of one byte
};

// Where two signatures first disagree within `bytes`. MPI_PACKED agrees with anything, and so does
// what is not known. A harmless difference counts only if there is no other.
std::optional<Difference> first_difference(const format::Signature& sent,
                                           const format::Signature& received, std::uint64_t bytes);

}  // namespace mpireq::analyse::matching
