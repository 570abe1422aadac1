#include "interpose/track/handle_table.hpp"

#include <stdexcept>

#include "interpose/track/arena.hpp"

namespace mpireq::track {

HandleTable::Slot& HandleTable::slot(std::uint64_t handle, PageHint& mark) {
  const std::uint64_t key = (handle >> shift_) / page_size;
  mark = {key, &pages_.intern(key, [] { return private_arena.allocate<Page>(); })};
  return *slot_at(handle, shift_, mark);
}

Entry HandleTable::share(std::uint64_t handle) {
  auto* value = private_arena.allocate<SharedValue>();
  value->handle = handle;
  value->index = shared_values_.fetch_add(1);
  if (value->index >= SharedValue::most) throw std::length_error("too many shared handle values");
  Entry earlier;
  return slot(handle).compare_exchange_strong(earlier, Entry(value)) ? Entry(value) : earlier;
}

}  // namespace mpireq::track
