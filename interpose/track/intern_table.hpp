// A lock-free set that only grows.
#pragma once

#include <array>
#include <atomic>
#include <cstdint>

#include "interpose/runtime/usually.hpp"

namespace mpireq::track {

// What a member of an InternTable derives from, after any base from the state's layout.
struct Interned {
  std::uint64_t key = 0;
  Interned* chained = nullptr;
};

// Invariant: a node never changes its key or its link once it is in a chain, and never leaves it.
// So a reader needs only the acquire load of the chain's head, which pairs with the release that
// put each node there, and no address is ever reused under it.
template <class Node, int bucket_bits>
class InternTable {
 public:
  template <class Equal>
  Node* find(std::uint64_t key, Equal equal) const {
    return search(buckets_[bucket(key)].load(std::memory_order_acquire), key, equal);
  }
  Node* find(std::uint64_t key) const { return find(key, any); }

  // Returns the one node that is equal, from make() if there is none. Where threads race to add
  // it, the losers' nodes are left unused.
  template <class Equal, class Make>
  Node& intern(std::uint64_t key, Equal equal, Make make) {
    auto& head = buckets_[bucket(key)];
    Interned* first = head.load(std::memory_order_acquire);
    Node* made = nullptr;
    for (;;) {
      if (Node* found = search(first, key, equal)) return *found;
      if (!made) made = make();
      made->key = key;
      made->chained = first;
      if (head.compare_exchange_weak(first, made, std::memory_order_acq_rel)) return *made;
    }
  }
  // For where the key alone tells nodes apart.
  template <class Make>
  Node& intern(std::uint64_t key, Make make) {
    return intern(key, any, make);
  }

 private:
  static constexpr auto any = [](const Node&) { return true; };

  static std::size_t bucket(std::uint64_t key) {
    return static_cast<std::uint32_t>(key) * 0x9e37'79b9U >> (32 - bucket_bits);
  }

  template <class Equal>
  static Node* search(Interned* node, std::uint64_t key, Equal& equal) {
    for (; usually(node); node = node->chained) {
      if (usually(node->key == key) && equal(static_cast<Node&>(*node))) {
        return static_cast<Node*>(node);
      }
    }
    return nullptr;
  }

  std::array<std::atomic<Interned*>, std::size_t{1} << bucket_bits> buckets_{};
};

}  // namespace mpireq::track
