// Finds the footprints that may share a byte with another, among very many.
#pragma once

#include <array>
#include <bit>
#include <list>
#include <map>
#include <utility>

#include "interpose/track/buffers/footprint.hpp"

namespace mpireq::track {

// Footprints are grouped by the bit width of their span, so one that reaches an address starts near
// it. The columns of one matrix all span it, so those that repeat with a period are also grouped by
// that, and ordered by their place within it. A few others need no tree.
template <class Owner>
class FootprintIndex {
  // The footprint's start. With a period: its start in units of the span, and its phase.
  using Key = std::pair<std::int64_t, std::int64_t>;
  using Tree = std::multimap<Key, Owner*>;

  struct Shape {
    std::int64_t period = 0;
    int span_width = 0;
    int block_width = 0;

    bool operator==(const Shape&) const = default;
  };

  struct Group {
    Shape shape;
    Tree tree;
    std::int64_t reach = 0;  // no footprint in it ends later
  };

 public:
  // Where an owner is in the index.
  struct Place {
    Group* group = nullptr;  // null among the few
    int slot = 0;
    typename Tree::iterator entry;
    typename Tree::node_type node;  // kept while it is in no index, to spare an allocation
  };

  void insert(Owner& owner, const Footprint& bytes, Place& place) {
    const Period period =
        bytes.runs().size() == 1 && bytes.runs()[0].count == 1 ? Period() : bytes.period();
    if (const int slot = std::countr_one(taken_); slot < few && period.length == 0) {
      few_[slot] = {bytes.low(), bytes.high(), &owner};
      taken_ |= 1U << slot;
      place.group = nullptr;
      place.slot = slot;
      return;
    }
    const int span_width = width_of(bytes.high() - bytes.low());
    Group* group = period.length > 0
                       ? periodic_group({period.length, span_width, width_of(period.block)})
                       : nullptr;
    const Key key = group ? Key{bytes.low() >> span_width, phase(bytes.low(), period.length)}
                          : Key{bytes.low(), 0};
    if (!group) {
      group = &plain_[span_width];
      widths_ |= std::uint64_t{1} << span_width;
    }
    group->reach = group->tree.empty() ? bytes.high() : std::max(group->reach, bytes.high());
    if (place.node) {
      place.node.key() = key;
      place.entry =
          group->tree.insert(group->tree.end(), std::move(place.node));  // they tend to rise
    } else {
      place.entry = group->tree.emplace(key, &owner);
    }
    place.group = group;
  }

  void erase(Place& place) {
    if (!place.group) {
      taken_ &= ~(1U << place.slot);
      return;
    }
    Group& group = *place.group;
    place.node = group.tree.extract(place.entry);
    if (group.shape.period == 0 && group.tree.empty()) {
      widths_ &= ~(std::uint64_t{1} << (&group - plain_.data()));
    }
  }

  // These call visit(owner), which may erase that owner, until it returns false.
  template <class Visit>
  void each_near(std::int64_t low, std::int64_t high, Visit visit) {
    each_near(low, high, visit, [&](std::int64_t /*period*/) { return high - low; });
  }

  template <class Visit>
  void each_near(const Footprint& bytes, Visit visit) {
    each_near(bytes.low(), bytes.high(), visit, [&](std::int64_t period) {
      const Period own = bytes.period();
      return own.length > 0 && own.length % period == 0 ? own.block : bytes.high() - bytes.low();
    });
  }

 private:
  static constexpr int few = 6;
  static constexpr std::size_t most_periodic_groups = 32;

  static int width_of(std::int64_t size) { return std::bit_width<std::uint64_t>(size); }
  static std::int64_t phase(std::int64_t address, std::int64_t period) {
    return (address % period + period) % period;
  }

  Group* periodic_group(const Shape& shape) {
    Group* vacant = nullptr;
    for (Group& group : periodic_) {
      if (group.shape == shape) return &group;
      if (group.tree.empty()) vacant = &group;
    }
    if (!vacant && periodic_.size() < most_periodic_groups) vacant = &periodic_.emplace_back();
    if (vacant) vacant->shape = shape;
    return vacant;
  }

  template <class Visit>
  static bool each_between(Tree& tree, Key first, Key end, Visit& visit) {
    // Buffers tend to rise, and a search of a large tree misses the cache at each step.
    if (tree.empty() || tree.rbegin()->first < first || !(tree.begin()->first < end)) return true;
    for (auto next = tree.lower_bound(first); next != tree.end() && next->first < end;) {
      if (!visit(*(next++)->second)) return false;
    }
    return true;
  }

  // extent(period) is how far past `low` the bytes reach, when all periods are laid on each other.
  template <class Visit, class Extent>
  void each_near(std::int64_t low, std::int64_t high, Visit& visit, Extent extent) {
    for (unsigned left = taken_; left != 0; left &= left - 1) {
      const Span& span = few_[std::countr_zero(left)];
      if (span.low < high && low < span.high && !visit(*span.owner)) return;
    }
    for (std::uint64_t left = widths_; left != 0; left &= left - 1) {
      const int width = std::countr_zero(left);
      if (plain_[width].reach <= low) continue;
      const Key first{low - (std::int64_t{1} << width) + 1, 0};
      if (!each_between(plain_[width].tree, first, {high, 0}, visit)) return;
    }
    for (auto& [shape, tree, reach] : periodic_) {
      if (tree.empty() || reach <= low) continue;
      const std::int64_t before = (std::int64_t{1} << shape.block_width) - 1;
      const std::int64_t from = phase(low - before, shape.period);
      const std::int64_t to = from + std::min(before + extent(shape.period), shape.period);
      for (auto next = tree.lower_bound({(low >> shape.span_width) - 1, 0});
           next != tree.end() && next->first.first <= high >> shape.span_width;) {
        const std::int64_t cell = next->first.first;
        if (!each_between(tree, {cell, from}, {cell, to}, visit) ||
            !each_between(tree, {cell, 0}, {cell, to - shape.period}, visit)) {
          return;
        }
        next = tree.lower_bound({cell + 1, 0});
      }
    }
  }

  struct Span {
    std::int64_t low, high;
    Owner* owner;
  };
  std::array<Span, few> few_{};
  unsigned taken_ = 0;           // a bit for each of those
  std::array<Group, 64> plain_;  // by the width of their spans
  std::uint64_t widths_ = 0;     // a bit for each of those that is not empty
  std::list<Group> periodic_;
};

}  // namespace mpireq::track
