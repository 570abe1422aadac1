// Sets of world ranks.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace mpireq::analyse {

using RankList = std::vector<std::int64_t>;  // ascending, each once

void add_rank(RankList& ranks, std::int64_t rank);

// "0-3,7". Past `most` ranges it ends in ",...".
std::string ranges(const RankList& ranks, std::size_t most = SIZE_MAX);

// "rank 2", "ranks 0-3,7", or for a long list "500 ranks (0,2,4,...)".
std::string name_ranks(const RankList& ranks);

// What --rank asks for. By default, all.
class RankFilter {
 public:
  RankFilter() = default;
  explicit RankFilter(std::string_view list);  // "0,4-7"; throws std::runtime_error

  bool contains(std::int64_t rank) const;

 private:
  std::vector<std::pair<std::int64_t, std::int64_t>> ranges_;
};

}  // namespace mpireq::analyse
