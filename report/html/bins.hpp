// Neighbouring ranks share a bar or a cell, so that the page does not grow with the job.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>

#include "report/analyse/run.hpp"

namespace mpireq::html {

// Over the ranks that --rank selects, missing ones too.
class Bins {
 public:
  explicit Bins(const analyse::Job& job);

  std::size_t width() const { return width_; }  // ranks in each; the last may have fewer
  std::size_t size() const { return (ranks_.size() + width_ - 1) / width_; }
  std::optional<std::size_t> of(std::int64_t rank) const;
  analyse::RankList ranks_in(std::size_t bin) const;

 private:
  analyse::RankList ranks_;
  std::size_t width_;
};

}  // namespace mpireq::html
