#include "interpose/track/handle_table.hpp"

#include <memory>

namespace mpireq::track {

HandleTable::Page* HandleTable::add_page(std::uint64_t key) {
  auto made = std::make_unique<Page>();
  Page* page = &pages_.intern(key, [&] { return made.get(); });
  return page == made.get() ? made.release() : page;
}

Entry HandleTable::share(std::uint64_t handle) {
  std::unique_ptr<SharedValue> value(new SharedValue{handle, shared_values_.fetch_add(1)});
  Entry earlier;
  if (!slot(handle).compare_exchange_strong(earlier, Entry(value.get()))) return earlier;
  return Entry(value.release());
}

}  // namespace mpireq::track
