// Conflicting accesses in no known order. Each becomes a finding unless a later release may order
// it.
#pragma once

#include <map>

#include "report/analyse/one_sided/unseen_order.hpp"

namespace mpireq::analyse::one_sided {

class Races {
 public:
  explicit Races(const replay::Setting& setting) : setting_(setting), order_(setting.components) {}

  struct Bytes {
    int target;
    std::int64_t begin, end;
  };
  // `later` is the one that was replayed later.
  void add(const Touch& earlier, const Touch& later, Bytes bytes);

  void release(UnseenOrder::Means means, replay::VectorClock& clock);
  void acquire(UnseenOrder::Means means, replay::VectorClock& clock);

  void report(Job& job) const;

 private:
  struct Race {
    std::array<Touch, 2> touches;
    Bytes bytes;
    std::array<UnseenOrder::Set, 2> may_precede;  // the other, by a release that is yet to come
  };
  using ByPlace = std::map<std::tuple<SiteId, SiteId, int>, Race>;

  Finding finding_of(const Race& race) const;

  const replay::Setting& setting_;
  UnseenOrder order_;
  ByPlace certain_, open_;
};

}  // namespace mpireq::analyse::one_sided
