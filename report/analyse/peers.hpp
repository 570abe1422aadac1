// One rank's row of the communication matrix. The matrix of an all-to-all exchange grows with the
// square of the ranks, so long rows lie in a temporary file, if one can be written.
#pragma once

#include <cstdint>
#include <vector>

#include "report/format/schema/communicators.hpp"

namespace mpireq::analyse {

class Peers {
 public:
  Peers() = default;
  explicit Peers(std::vector<format::Peer> by_rank);

  std::vector<format::Peer> all() const { return read(0, count_); }
  format::Peer find(std::int64_t rank) const;  // all 0 if there is none

 private:
  std::vector<format::Peer> read(std::size_t first, std::size_t count) const;

  std::size_t count_ = 0;
  std::vector<format::Peer> in_memory_;
  std::uint64_t offset_ = 0;  // in the file
};

}  // namespace mpireq::analyse
