// Footprints against sets of single bytes.
#include "interpose/track/buffers/footprint.hpp"

#include <gtest/gtest.h>

#include <algorithm>
#include <random>
#include <set>

#include "interpose/track/buffers/footprint_index.hpp"

namespace mpireq::track {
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

struct Indexed : Both {
  FootprintIndex<Indexed>::Place place;
};

TEST(FootprintIndex, MissesNoFootprintThatOverlaps) {
  std::mt19937 random(2);  // NOLINT(cert-msc32-c,cert-msc51-cpp)
  FootprintIndex<Indexed> index;
  std::list<Indexed> all;
  for (int round = 0; round < 4'000; ++round) {
    Both shape = random_shape(random, 1 + round % 2);
    if (shape.bytes.empty()) continue;
    std::set<const Indexed*> near;
    std::set<const Indexed*> near_range;
    index.each_near(shape.footprint, [&](Indexed& other) { return near.insert(&other).second; });
    const std::int64_t low = *shape.bytes.begin();
    index.each_near(low, low + 2, [&](Indexed& other) { return near_range.insert(&other).second; });
    for (const Indexed& other : all) {
      std::int64_t budget = INT64_MAX;
      ASSERT_TRUE(near.contains(&other) || !other.footprint.overlaps(shape.footprint, budget));
      ASSERT_TRUE(near_range.contains(&other) || !other.footprint.touches(low, low + 2));
    }
    Indexed& added = all.emplace_back(Indexed{std::move(shape)});
    index.insert(added, added.footprint, added.place);
    if (all.size() < 50) continue;
    index.erase(all.front().place);
    all.pop_front();
  }
}

TEST(FootprintIndex, PassesOverTheOtherColumnsOfAMatrix) {
  constexpr int columns = 1'000;
  Footprint element;
  element.add(0, 8);
  FootprintIndex<Indexed> index;
  std::vector<Indexed> all(columns);
  int visits = 0;
  for (std::int64_t column = 0; Indexed & each : all) {
    each.footprint.add(element, 8 * column++, 8, 8 * columns);
    index.each_near(each.footprint, [&](Indexed&) { return ++visits > 0; });
    index.insert(each, each.footprint, each.place);
  }
  EXPECT_LT(visits, 3 * columns);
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
}  // namespace mpireq::track
