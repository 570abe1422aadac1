// Footprints against sets of single bytes.
#include "interpose/check_mode/footprint.hpp"

#include <gtest/gtest.h>

#include <algorithm>
#include <random>
#include <set>

namespace mpireq::check_mode {
namespace {

struct Both {
  Footprint footprint;
  std::set<std::int64_t> bytes;
};

Both random_shape(std::mt19937& random, int depth) {
  const auto between = [&](int low, int high) {
    return std::uniform_int_distribution(low, high)(random);
  };
  Both shape;
  if (depth == 0) {
    const int length = between(1, 3);
    shape.footprint.add(0, length);
    for (int byte = 0; byte < length; ++byte) shape.bytes.insert(byte);
  }
  for (int parts = depth == 0 ? 0 : between(1, 2); parts > 0; --parts) {
    const Both part = random_shape(random, depth - 1);
    const int offset = between(-60, 60);
    const int count = between(0, 5);
    const int stride = between(0, 1) == 0 ? 12 : between(-40, 40);
    shape.footprint.add(part.footprint, offset, count, stride);
    for (int copy = 0; copy < count; ++copy) {
      for (const auto byte : part.bytes) shape.bytes.insert(offset + copy * stride + byte);
    }
  }
  shape.footprint.sort();
  return shape;
}

TEST(Footprint, AgreesWithSetsOfBytes) {
  std::mt19937 random(1);  // NOLINT(cert-msc32-c,cert-msc51-cpp)
  int overlapping = 0;
  constexpr int rounds = 20'000;
  for (int round = 0; round < rounds; ++round) {
    const Both one = random_shape(random, 1 + round % 2);
    const Both other = random_shape(random, 1 + round / 2 % 2);
    const bool expected =
        std::ranges::any_of(one.bytes, [&](auto byte) { return other.bytes.contains(byte); });
    std::int64_t budget = INT64_MAX;
    ASSERT_EQ(one.footprint.overlaps(other.footprint, budget), expected) << round;
    const std::int64_t byte = round % 100 - 50;
    ASSERT_EQ(one.footprint.touches(byte, byte + 1), one.bytes.contains(byte)) << round;
    overlapping += expected ? 1 : 0;
  }
  EXPECT_GT(overlapping, rounds / 10);
  EXPECT_LT(overlapping, rounds * 9 / 10);
}

TEST(Footprint, IsAbandonedPastItsLimits) {
  Footprint byte;
  byte.add(0, 1);
  Footprint vast;
  vast.add(byte, 0, INT64_MAX / 2, 16);
  Footprint intricate;
  for (std::int64_t run = 0; run <= std::int64_t{Footprint::most_runs}; ++run) {
    intricate.add(2 * run, 1);
  }
  byte.add(intricate, 0);
  for (const Footprint* each : {&vast, &intricate, &byte}) {
    EXPECT_TRUE(each->abandoned() && each->empty());
  }
}

}  // namespace
}  // namespace mpireq::check_mode
