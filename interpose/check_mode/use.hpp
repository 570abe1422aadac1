// One request's use of one buffer, and the index of all uses by address.
#pragma once

#include <bit>
#include <map>
#include <optional>

#include "interpose/check_mode/footprint.hpp"
#include "interpose/check_mode/frames.hpp"

namespace mpireq::check_mode {

struct Request;
struct Use;

enum class Access : std::uint8_t {
  reads,
  writes,
  keeps,  // the program may use the memory as it likes, but not release it
};

// Uses are grouped by the bit width of their span, so one that reaches an address starts near it.
class UseIndex {
 public:
  using Tree = std::multimap<std::int64_t, Use*>;

  void insert(Use& use);
  void erase(Use& use);

  // Calls visit(use), which may erase it, on each whose span may meet the range, until it returns
  // false.
  template <class Visit>
  void each_near(std::int64_t low, std::int64_t high, Visit visit) {
    for (std::uint64_t left = widths_; left != 0; left &= left - 1) {
      const int width = std::countr_zero(left);
      Tree& tree = trees_[width];
      auto next = tree.upper_bound(low - (std::int64_t{1} << width));
      while (next != tree.end() && next->first < high) {
        if (!visit(*(next++)->second)) return;
      }
    }
  }

 private:
  std::array<Tree, 64> trees_;
  std::uint64_t widths_ = 0;  // a bit for each tree that is not empty
};

struct Use {
  Request* request = nullptr;
  const char* what = nullptr;  // "send buffer", "array of counts"
  Access access = Access::keeps;
  Footprint bytes;
  std::optional<std::uint64_t> sum;
  FrameMark frame;

  // `mutex` guards the rest.
  const state::Site* freed_by = nullptr;  // while its persistent request was inactive
  UseIndex* index = nullptr;
  UseIndex::Tree::iterator place;
  UseIndex::Tree::node_type node;  // kept while it is in no index, to spare an allocation

  int width() const { return std::bit_width<std::uint64_t>(bytes.high() - bytes.low()); }
};

inline void UseIndex::insert(Use& use) {
  Tree& tree = trees_[use.width()];
  if (use.node) {
    use.node.key() = use.bytes.low();
    use.place = tree.insert(tree.end(), std::move(use.node));  // addresses tend to rise
  } else {
    use.place = tree.emplace(use.bytes.low(), &use);
  }
  use.index = this;
  widths_ |= std::uint64_t{1} << use.width();
}

inline void UseIndex::erase(Use& use) {
  Tree& tree = trees_[use.width()];
  use.node = tree.extract(use.place);
  use.index = nullptr;
  if (tree.empty()) widths_ &= ~(std::uint64_t{1} << use.width());
}

}  // namespace mpireq::check_mode
