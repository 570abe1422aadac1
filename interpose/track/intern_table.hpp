// A lock-free set that only grows.
#pragma once

#include <array>
#include <atomic>
#include <bit>
#include <cstdint>

#include "interpose/runtime/hash.hpp"
#include "interpose/runtime/likely.hpp"

namespace mpireq::track {

// What a member of an InternTable derives from, after any base from the state's layout.
struct Interned {
  std::uint64_t key = 0;
  std::array<std::atomic<Interned*>, 4> children{};
};

// Each bucket is a tree, in which two more bits of a key's hash choose the child at each level. So
// a search takes logarithmic time however many nodes there are, and nothing is ever rehashed.
//
// Invariant: a link is set once, and a node never changes its key or leaves its place. So a reader
// needs only the acquire load of each link, which pairs with the release that put the node there.
template <class Node, int bucket_bits>
class InternTable {
 public:
  template <class Equal>
  Node* find(std::uint64_t key, Equal equal) const {
    return search(key, equal).found;
  }
  Node* find(std::uint64_t key) const { return find(key, any); }

  // Returns the one node that is equal, from make() if there is none. Where threads race to add
  // it, the losers' nodes are left unused.
  template <class Equal, class Make>
  Node& intern(std::uint64_t key, Equal equal, Make make) {
    for (Node* made = nullptr;;) {
      const auto [found, vacancy] = search(key, equal);
      if (found) return *found;
      if (!made) made = make();
      made->key = key;
      Interned* none = nullptr;
      if (vacancy->compare_exchange_strong(none, made, std::memory_order_acq_rel)) return *made;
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

  struct Place {
    Node* found;
    std::atomic<Interned*>* link;  // that leads to it, or would
  };

  template <class Equal>
  Place search(std::uint64_t key, Equal& equal) const {
    std::atomic<Interned*>* link = &buckets_[bucket(key)];
    for (int level = 0;; ++level) {
      Interned* node = link->load(std::memory_order_acquire);
      if (unlikely(!node)) return {nullptr, link};
      if (likely(node->key == key) && equal(static_cast<Node&>(*node))) {
        return {static_cast<Node*>(node), link};
      }
      link = &node->children[std::rotr(runtime::hash(key), 2 * level) % 4];
    }
  }

  mutable std::array<std::atomic<Interned*>, std::size_t{1} << bucket_bits> buckets_{};
};

}  // namespace mpireq::track
