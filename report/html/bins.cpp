#include "report/html/bins.hpp"

#include <algorithm>

namespace mpireq::html {

constexpr std::size_t most_bins = 128;

Bins::Bins(const analyse::Job& job) : ranks_(job.missing) {
  for (const auto* rank : job.selected_ranks()) ranks_.push_back(rank->number());
  std::ranges::sort(ranks_);
  width_ = std::max<std::size_t>((ranks_.size() + most_bins - 1) / most_bins, 1);
}

std::optional<std::size_t> Bins::of(std::int64_t rank) const {
  const auto found = std::ranges::lower_bound(ranks_, rank);
  if (found == ranks_.end() || *found != rank) return std::nullopt;
  return static_cast<std::size_t>(found - ranks_.begin()) / width_;
}

analyse::RankList Bins::ranks_in(std::size_t bin) const {
  return {ranks_.data() + bin * width_,
          ranks_.data() + std::min((bin + 1) * width_, ranks_.size())};
}

}  // namespace mpireq::html
