// What is known of a request beyond its handle.
//
// A request object holds its MPI_Request and nothing else, so that an array of them goes to MPI as
// it is: copying 1,000 handles out would cost a good part of what MPI_Waitany does. The rest lives
// here, keyed by the handle's address (its "home"), since MPI gives one value to many requests.
// A request has a record if it is persistent or has attachments. A null request has none.
#ifndef MPIREQ_REQUEST_RECORDS_HPP
#define MPIREQ_REQUEST_RECORDS_HPP

#include <array>
#include <atomic>
#include <cstddef>
#include <cstdint>
#include <mutex>
#include <unordered_map>
#include <utility>

#include "attachment.hpp"

namespace mpireq::detail {

struct Record {
  bool persistent = false;
  bool active = true;
  bool peerless = false;  // persistent, to or from MPI_PROC_NULL
  Attachments attachments;
};

class [[gnu::visibility("default")]] Records {
  using Map = std::unordered_map<const MPI_Request*, Record>;

 public:
  // Calls `use` on the record under a lock, if there is one. No user code may run in `use`.
  template <class Use>
  bool visit(const MPI_Request* home, const Use& use) {
    Shard& shard = shard_of(home);
    // Relaxed: whoever may use a request is ordered after the insertion of its record, and the
    // size stays above zero from then on. Other requests' records do not matter.
    if (shard.size.load(std::memory_order_relaxed) == 0) return false;
    const std::lock_guard lock(shard.mutex);
    const auto found = shard.map->find(home);
    if (found == shard.map->end()) return false;
    use(found->second);
    return true;
  }

  // The same, making the record if there is none.
  template <class Use>
  void edit(const MPI_Request* home, const Use& use) {
    change(home, [&](Map& map) { use(map[home]); });
  }

  // Removes the record. It is returned so that its attachments die outside the lock.
  Map::node_type take(const MPI_Request* home) {
    Map::node_type node;
    if (shard_of(home).size.load(std::memory_order_relaxed) != 0) {
      change(home, [&](Map& map) { node = map.extract(home); });
    }
    return node;
  }

  void move(const MPI_Request* from, const MPI_Request* to) {
    if (auto node = take(from)) {
      node.key() = to;
      change(to, [&](Map& map) { map.insert(std::move(node)); });
    }
  }

  void set_active(Record & record, bool active) {
    if (record.peerless && record.active != active) {
      active_peerless_.fetch_add(active ? 1 : -1, std::memory_order_relaxed);
    }
    record.active = active;
  }

  // Relaxed, for the same reason as a shard's size.
  [[nodiscard]] bool any_active_peerless() const {
    return active_peerless_.load(std::memory_order_relaxed) != 0;
  }

 private:
  struct alignas(64) Shard {
    std::atomic<std::size_t> size{0};
    Map* map = nullptr;  // never deleted: a request may be destroyed after any static object
    std::mutex mutex;
  };

  static constexpr int shard_bits = 6;

  Shard& shard_of(const MPI_Request* home) {
    const std::uint64_t address = reinterpret_cast<std::uintptr_t>(home);
    return shards_[(address * 0x9E3779B97F4A7C15U) >> (64 - shard_bits)];
  }

  template <class Change>
  void change(const MPI_Request* home, const Change& apply) {
    Shard& shard = shard_of(home);
    const std::lock_guard lock(shard.mutex);
    if (shard.map == nullptr) shard.map = new Map;
    apply(*shard.map);
    shard.size.store(shard.map->size(), std::memory_order_relaxed);
  }

  std::array<Shard, std::size_t{1} << shard_bits> shards_{};
  std::atomic<std::ptrdiff_t> active_peerless_{0};
};

// Exported, so that libraries built with hidden visibility share it and can exchange requests.
[[gnu::visibility("default")]] inline constinit Records records;

inline bool is_active(const MPI_Request* home) {
  bool active = *home != MPI_REQUEST_NULL;
  if (active) records.visit(home, [&](const Record& record) { active = record.active; });
  return active;
}

}  // namespace mpireq::detail

#endif
