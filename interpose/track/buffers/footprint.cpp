#include "interpose/track/buffers/footprint.hpp"

#include <algorithm>
#include <numeric>

namespace mpireq::track {
namespace {

// Sums of a few values within this cannot overflow.
constexpr std::int64_t farthest = std::int64_t{1} << 59;

bool is_near(std::int64_t value) { return value > -farthest && value < farthest; }

bool is_near(std::int64_t count, std::int64_t stride) {
  std::int64_t product = 0;
  return !__builtin_mul_overflow(count, stride, &product) && is_near(product);
}

// The first block that ends after `address`; `count` if there is none.
std::int64_t first_after(const Run& run, std::int64_t address) {
  const std::int64_t past = address - (run.begin + run.length);
  if (past < 0) return 0;
  return run.count == 1 ? 1 : std::min(past / run.stride + 1, run.count);
}

bool run_touches(const Run& run, std::int64_t begin, std::int64_t end) {
  const std::int64_t block = first_after(run, begin);
  return block < run.count && run.begin + block * run.stride < end;
}

bool runs_overlap(const Run& one, const Run& other, std::int64_t& budget) {
  if (one.count > other.count) return runs_overlap(other, one, budget);
  const std::int64_t first = first_after(one, other.begin);
  // With equal strides, every block lies as the first or the second does.
  const std::int64_t last = one.stride == other.stride ? std::min(first + 2, one.count) : one.count;
  for (std::int64_t block = first; block < last && --budget > 0; ++block) {
    const std::int64_t begin = one.begin + block * one.stride;
    if (begin >= other.end()) break;
    if (run_touches(other, begin, begin + one.length)) return true;
  }
  return false;
}

}  // namespace

void Footprint::add_run(Run block, std::int64_t count, std::int64_t stride) {
  if (abandoned_ || block.length <= 0) return;
  if (stride < 0) {
    block.begin += (count - 1) * stride;
    stride = -stride;
  }
  if (count == 1 || stride <= block.length) {
    block = {block.begin, (count - 1) * stride + block.length};
  } else {
    block = {block.begin, block.length, stride, count};
  }
  if (!is_near(block.begin) || !is_near(block.end()) || runs_.size() == most_runs) return abandon();
  low_ = std::min(low_, block.begin);
  high_ = std::max(high_, block.end());
  if (!empty() && runs_.back().count == 1 && block.count == 1 &&
      runs_.back().end() == block.begin) {
    runs_.back().length += block.length;
  } else {
    runs_.push_back(block);
  }
}

void Footprint::add(const Footprint& pattern, std::int64_t offset, std::int64_t count,
                    std::int64_t stride) {
  if (count <= 0) return;
  if (pattern.abandoned_ || !is_near(offset) || !is_near(count, stride)) return abandon();
  // The usual case, and the first of an operation: elements with no gaps.
  if (empty() && !abandoned_ && pattern.runs_.size() == 1 && pattern.runs_[0].count == 1 &&
      pattern.runs_[0].length == stride && pattern.low_ == 0) {
    low_ = offset;
    high_ = offset + count * stride;
    return runs_.push_back({offset, count * stride});
  }
  for (const Run& run : pattern.runs_) {
    const std::int64_t begin = offset + run.begin;
    if (run.count == 1) {
      add_run({begin, run.length}, count, stride);
    } else if (run.count * run.stride == stride) {
      add_run({begin, run.length}, run.count * count, run.stride);
    } else if (count <= run.count) {
      for (std::int64_t copy = 0; copy < count && !abandoned_; ++copy) {
        add_run({begin + copy * stride, run.length}, run.count, run.stride);
      }
    } else {
      for (std::int64_t block = 0; block < run.count && !abandoned_; ++block) {
        add_run({begin + block * run.stride, run.length}, count, stride);
      }
    }
  }
}

void Footprint::abandon() {
  clear();
  abandoned_ = true;
}

void Footprint::clear() {
  runs_.clear();
  if (runs_.capacity() > 16) runs_.shrink_to_fit();
  low_ = INT64_MAX;
  high_ = INT64_MIN;
  abandoned_ = false;
}

// The strides give the period. Single blocks have none, so there their distances do.
Period Footprint::period() const {
  Period period;
  for (const Run& run : runs_)
    period.length = std::gcd(period.length, run.count > 1 ? run.stride : 0);
  if (period.length == 0) {
    for (const Run& run : runs_) period.length = std::gcd(period.length, run.begin - low_);
  }
  if (period.length == 0) return {};
  for (const Run& run : runs_) {
    period.block = std::max(period.block, (run.begin - low_) % period.length + run.length);
  }
  return period.block < period.length ? period : Period();
}

bool Footprint::touches(std::int64_t begin, std::int64_t end) const {
  return std::ranges::any_of(runs_, [&](const Run& run) { return run_touches(run, begin, end); });
}

bool Footprint::overlaps(const Footprint& other, std::int64_t& budget) const {
  std::span<const Run> ahead = other.runs_;
  for (const Run& run : runs_) {
    while (!ahead.empty() && ahead.front().end() <= run.begin) ahead = ahead.subspan(1);
    for (const Run& candidate : ahead) {
      if (candidate.begin >= run.end()) break;
      if (--budget <= 0) return false;
      if (runs_overlap(run, candidate, budget)) return true;
    }
  }
  return false;
}

}  // namespace mpireq::track
