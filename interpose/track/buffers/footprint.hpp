// The bytes that a datatype or an operation covers.
#pragma once

#include <algorithm>
#include <cstdint>
#include <span>
#include <string_view>
#include <vector>

namespace mpireq::track {

// `count` blocks of `length` bytes. If there are several, `stride` is greater than `length`.
struct Run {
  std::int64_t begin = 0;
  std::int64_t length = 0;
  std::int64_t stride = 0;
  std::int64_t count = 1;

  std::int64_t end() const { return begin + (count - 1) * stride + length; }
};

// All bytes lie within `block` of a whole number of periods from the first. All 0 if there is no
// such period with gaps.
struct Period {
  std::int64_t length = 0;
  std::int64_t block = 0;
};

class Footprint {
 public:
  static constexpr std::size_t most_runs = 65'536;

  // Adds `count` copies of `pattern`, the first moved by `offset`, the others `stride` apart.
  void add(const Footprint& pattern, std::int64_t offset, std::int64_t count = 1,
           std::int64_t stride = 0);
  void add(std::int64_t begin, std::int64_t length) { add_run({begin, length}, 1, 0); }
  // It is too intricate, too large or not known. It is then empty, and so is all that includes it.
  void abandon();
  void clear();
  // After the last add(), and before any comparison.
  void sort() {
    if (runs_.size() > 1) std::ranges::sort(runs_, {}, &Run::begin);
  }

  bool empty() const { return runs_.empty(); }
  bool abandoned() const { return abandoned_; }
  std::span<const Run> runs() const { return runs_; }
  std::int64_t low() const { return low_; }
  std::int64_t high() const { return high_; }

  Period period() const;
  bool touches(std::int64_t begin, std::int64_t end) const;
  // Each step costs one of `budget`. When that is used up, the answer is no.
  bool overlaps(const Footprint& other, std::int64_t& budget) const;

 private:
  void add_run(Run block, std::int64_t count, std::int64_t stride);

  std::vector<Run> runs_;
  std::int64_t low_ = INT64_MAX;
  std::int64_t high_ = INT64_MIN;
  bool abandoned_ = false;
};

// A datatype's bounds and contents, without its gaps.
struct Outline {
  std::int64_t low = 0;
  std::int64_t span = 0;  // from its first byte to its last; 0 if not known
  std::int64_t extent = 0;
  bool has_displacements = false;  // that the program gave, and that may lead to other variables
  std::string_view name;
  std::string_view basic_type;  // empty unless it has only one
  std::uint32_t basic_bytes = 0;

  bool operator==(const Outline&) const = default;
};

// Of one element of a datatype.
struct Layout {
  Footprint bytes;
  std::int64_t extent = 0;
  Outline outline;

  void add_to(Footprint& footprint, std::int64_t count, std::int64_t first = 0,
              std::int64_t base = 0) const {
    std::int64_t offset = 0;
    if (__builtin_mul_overflow(first, extent, &offset) ||
        __builtin_add_overflow(offset, base, &offset)) {
      return footprint.abandon();
    }
    footprint.add(bytes, offset, count, extent);
  }
};

}  // namespace mpireq::track
