// The stacks that the page names, with each frame written once.
#pragma once

#include <cstddef>
#include <map>
#include <string>
#include <tuple>
#include <vector>

#include "report/analyse/profile.hpp"
#include "report/format/json_writer.hpp"

namespace mpireq::html {

// Numbers things in the order in which they are first named.
template <class T>
class Numbering {
 public:
  std::size_t number(const T& item) {
    const auto [entry, is_new] = numbers_.try_emplace(item, items_.size());
    if (is_new) items_.push_back(item);
    return entry->second;
  }
  const std::vector<T>& items() const { return items_; }

 private:
  std::map<T, std::size_t> numbers_;
  std::vector<T> items_;
};

class Calls {
 public:
  std::size_t number(const std::string& routine, const symbolize::Stack& stack) {
    return calls_.number({routine, stack, false});
  }
  std::size_t number(const analyse::Site& site) {
    return calls_.number({site.routine, site.stack, site.truncated});
  }

  // The members `calls` and `frames`, once all calls have been named.
  void write(json::Writer& out) const;

 private:
  using Call = std::tuple<std::string, symbolize::Stack, bool>;
  Numbering<Call> calls_;
};

}  // namespace mpireq::html
