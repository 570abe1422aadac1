// The back ends' heap, and the set that only grows.
#include "interpose/track/heap.hpp"

#include <gtest/gtest.h>

#include <algorithm>
#include <array>
#include <deque>
#include <random>
#include <span>
#include <thread>
#include <vector>

#include "interpose/track/intern_table.hpp"

namespace mpireq::track {
namespace {

// Each block is filled with a byte of its own, which any other use of its memory would change.
void use_blocks(unsigned seed) {
  std::mt19937 random(seed);
  std::array<std::span<unsigned char>, 64> blocks;
  for (int step = 0; step < 50'000; ++step) {
    auto& block = blocks[random() % blocks.size()];
    ASSERT_EQ(std::ranges::count(block, block.empty() ? 0 : block[0]), std::ssize(block));
    heap::release(block.data());
    const std::size_t size = random() % (std::size_t{1} << random() % (step % 500 == 0 ? 19 : 10));
    const std::size_t alignment = std::size_t{1} << random() % 8;
    block = {static_cast<unsigned char*>(heap::allocate(size, alignment)), size};
    ASSERT_EQ(reinterpret_cast<std::uintptr_t>(block.data()) % alignment, 0U);
    std::ranges::fill(block, static_cast<unsigned char>(random()));
  }
}

TEST(Heap, GivesNoMemoryTwice) {
  std::vector<std::jthread> threads;
  for (unsigned seed = 1; seed <= 4; ++seed) threads.emplace_back(use_blocks, seed);
}

TEST(Heap, RefusesWhatCannotBeHad) {
  EXPECT_THROW(heap::allocate(SIZE_MAX), std::bad_alloc);
  EXPECT_THROW(heap::allocate(std::size_t{1} << 60), std::bad_alloc);
}

TEST(InternTable, TellsApartNodesOfOneKeyFarPastItsBuckets) {
  struct Node : Interned {
    int value = 0;
  };
  InternTable<Node, 2> table;
  std::deque<Node> nodes;
  for (int round = 0; round < 2; ++round) {
    for (int value = 0; value < 100'000; ++value) {
      const auto equal = [&](const Node& node) { return node.value == value; };
      const auto make = [&] {
        nodes.emplace_back().value = value;
        return &nodes.back();
      };
      const Node& found = table.intern(value / 3, equal, make);
      ASSERT_EQ(&found, &nodes[value]);
    }
  }
  EXPECT_EQ(nodes.size(), 100'000U);
  EXPECT_EQ(table.find(100'000), nullptr);
}

}  // namespace
}  // namespace mpireq::track
