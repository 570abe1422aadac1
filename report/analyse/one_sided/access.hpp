// An access to the memory of a window, and when two of them conflict.
#pragma once

#include <memory>

#include "report/analyse/replay/events.hpp"

namespace mpireq::analyse::one_sided {

using format::AccessKind;
using replay::Moment;

enum class Lock : std::uint8_t { none, shared, exclusive };

struct Access {
  replay::VectorClock clock;          // as it began
  std::shared_ptr<Moment> completed;  // which all that one call will complete share
  SiteId site = 0;
  int rank = 0;
  AccessKind kind = AccessKind::read;
  Lock lock = Lock::none;
  bool is_local = false;  // a load, a store, or a buffer of an operation
  bool is_polling = false;
  // Of an atomic one.
  const format::Signature* signature = nullptr;
  std::int64_t element_bytes = 0;

  bool writes() const { return kind == AccessKind::write || kind == AccessKind::atomic_write; }
  bool is_atomic() const { return kind >= AccessKind::atomic_read; }
  bool precedes(const Access& later) const { return later.clock.follows(*completed); }
};

// An access, on some of its bytes.
struct Touch {
  std::shared_ptr<const Access> access;
  std::int64_t phase = 0;  // where the elements of an atomic one begin
};

// Atomic operations are atomic only on the same elements of the same basic type.
inline bool conflict(const Touch& left, const Touch& right) {
  const Access& one = *left.access;
  const Access& other = *right.access;
  if ((!one.writes() && !other.writes()) || (one.is_local && other.is_local)) return false;
  if (one.rank != other.rank && std::min(one.lock, other.lock) != Lock::none &&
      std::max(one.lock, other.lock) == Lock::exclusive) {
    return false;
  }
  if (!one.is_atomic() || !other.is_atomic()) return true;
  return one.element_bytes > 0 && other.element_bytes > 0 && one.signature && other.signature &&
         (one.signature != other.signature || left.phase != right.phase);
}

}  // namespace mpireq::analyse::one_sided
