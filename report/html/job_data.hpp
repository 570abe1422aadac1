// The data of one job, as it is being written.
#pragma once

#include <fmt/core.h>

#include <algorithm>
#include <cstddef>
#include <map>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "report/analyse/run.hpp"
#include "report/analyse/words.hpp"
#include "report/format/json_writer.hpp"
#include "report/html/bins.hpp"

namespace mpireq::html {

// Numbers things in the order in which they are first named.
template <class T>
class Numbering {
 public:
  std::size_t number(const T* item) {
    const auto [entry, is_new] = numbers_.try_emplace(item, items_.size());
    if (is_new) items_.push_back(item);
    return entry->second;
  }
  const std::vector<const T*>& items() const { return items_; }

 private:
  std::map<const T*, std::size_t> numbers_;
  std::vector<const T*> items_;
};

struct JobData {
  json::Writer& out;
  const analyse::Job& job;
  Bins bins{job};
  Numbering<analyse::Site> calls;  // only these stacks go into the page
  std::vector<std::string> left_out;

  std::size_t call(analyse::SiteId site) { return calls.number(&job.sites[site]); }

  // The first `most` items. The page says so if there were more.
  template <class T>
  std::span<const T> first(const std::vector<T>& items, std::size_t most, std::string_view plural) {
    if (items.size() > most) {
      left_out.push_back(fmt::format("{} of {} {}", analyse::with_commas(items.size() - most),
                                     analyse::with_commas(items.size()), plural));
    }
    return std::span(items).first(std::min(items.size(), most));
  }
};

// Each writes some members of the job's object.
void write_cards(JobData& data);    // findings, pending requests, advice
void write_hang(JobData& data);     // the wait-for graph
void write_profile(JobData& data);  // sites and routines
void write_ranks(JobData& data);    // time per rank, traffic, live requests
void write_calls(JobData& data);    // the stacks that the others have named; it comes last

}  // namespace mpireq::html
