// Happens-before, as vector clocks. Only the ranks whose events are compared have a component.
#pragma once

#include <algorithm>
#include <cstdint>
#include <memory>
#include <vector>

namespace mpireq::analyse::replay {

// A point in one rank's run.
struct Moment {
  std::int32_t component = -1;
  std::int32_t count = 0;  // 0 while it has not come
};

// Sizes are multiples of this, so that compilers use vector instructions at any level.
inline constexpr std::size_t counts_in_a_group = 16;

inline void raise(std::int32_t* __restrict counts, const std::int32_t* __restrict to,
                  std::size_t size) {
  for (std::size_t group = 0; group < size; group += counts_in_a_group) {
    for (std::size_t index = 0; index < counts_in_a_group; ++index) {
      const std::int32_t ours = counts[group + index], theirs = to[group + index];
      counts[group + index] = ours > theirs ? ours : theirs;
    }
  }
}

// Copies share their counts until one changes, so a send costs no more with many ranks.
struct VectorClock {
  std::shared_ptr<std::vector<std::int32_t>> counts;  // null if no rank has a component
  Moment own;                                         // stands in for its place in `counts`
  bool is_partial = false;            // something may have come before that is not in it
  bool follows_unseen_order = false;  // a lock, an atomic operation or shared memory came before

  std::int32_t of(std::int32_t component) const {
    return component == own.component ? own.count : (*counts)[component];
  }
  bool follows(Moment moment) const {
    return moment.count != 0 && of(moment.component) >= moment.count;
  }

  // For another rank to merge. What this one does from now on comes later.
  VectorClock share() {
    VectorClock now = *this;
    ++own.count;
    return now;
  }

  void merge(const VectorClock& other, bool knows_its_counts = false) {
    is_partial |= other.is_partial;
    follows_unseen_order |= other.follows_unseen_order;
    const bool has_own = other.own.component >= 0;
    if (!counts || (has_own && follows(other.own))) return;
    knows_its_counts |= other.counts == counts;
    if (knows_its_counts && !has_own) return;
    if (counts.use_count() > 1) counts = std::make_shared<std::vector<std::int32_t>>(*counts);
    std::vector<std::int32_t>& ours = *counts;
    if (!knows_its_counts) raise(ours.data(), other.counts->data(), ours.size());
    if (has_own) ours[other.own.component] = other.own.count;
  }
};

// What follows each of many clocks. These mostly share their counts.
struct JoinedClock : VectorClock {
  void add(const VectorClock& other) {
    if (!counts) last = counts = other.counts;
    merge(other, other.counts == last);
    last = other.counts;
  }

  std::shared_ptr<std::vector<std::int32_t>> last;
};

}  // namespace mpireq::analyse::replay
