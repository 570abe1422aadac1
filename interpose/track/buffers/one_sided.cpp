#include "interpose/track/buffers/one_sided.hpp"

#include <climits>
#include <list>
#include <map>
#include <mutex>

#include "interpose/runtime/never_destroyed.hpp"

namespace mpireq::track {
namespace {

constexpr std::size_t most_one_sided = 16'384;

struct OneSided {
  Details details;
  Buffers buffers;
};
using OneSidedList = std::list<OneSided>;

// `buffer_mutex` guards these.
struct OneSidedOperations {
  std::map<std::pair<std::uint64_t, int>, OneSidedList> open;  // by window and target
  OneSidedList spare;
  std::size_t made = 0;
};
auto&& operations = runtime::NeverDestroyed<OneSidedOperations>().value;

OneSidedList take_one() {
  OneSidedList one;
  const std::lock_guard lock(buffer_mutex);
  if (!operations.spare.empty()) {
    one.splice(one.end(), operations.spare, operations.spare.begin());
  } else if (operations.made < most_one_sided) {
    ++operations.made;
    one.emplace_back();
  }
  return one;
}

}  // namespace

void add_one_sided(const Call& call, const Details& details, std::uint64_t window, int target,
                   runtime::FunctionRef<void, Buffers&> fill) {
  OneSidedList one = take_one();
  if (one.empty()) {
    static std::atomic_flag noted;
    if (noted.test() || noted.test_and_set()) return;
    return note(
        "over 16,384 one-sided operations were open: further ones' buffers are not watched");
  }
  OneSided& operation = one.front();
  operation.details = {details.creator, details.site, details.envelope};
  operation.buffers.operation = &operation.details;
  fill(operation.buffers);
  operation.buffers.watch(call, true);
  const std::lock_guard lock(buffer_mutex);
  OneSidedList& open = operations.open[{window, target}];
  open.splice(open.end(), one);
}

// All under the lock: another thread's flush may return meanwhile, and let it reuse its buffers.
void complete_one_sided(const Call* call, std::uint64_t window, std::optional<int> target) {
  const std::lock_guard lock(buffer_mutex);
  const auto end = operations.open.upper_bound({window, target.value_or(INT_MAX)});
  for (auto next = operations.open.lower_bound({window, target.value_or(INT_MIN)}); next != end;) {
    for (OneSided& operation : next->second) {
      operation.buffers.flushed(call);
      operation.buffers.clear();
    }
    operations.spare.splice(operations.spare.begin(), next->second);
    next = operations.open.erase(next);
  }
}

}  // namespace mpireq::track
