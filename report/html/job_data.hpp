// The data of one job, as it is being written.
#pragma once

#include <fmt/core.h>

#include <algorithm>
#include <cstddef>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "report/analyse/lines.hpp"
#include "report/analyse/run.hpp"
#include "report/analyse/words.hpp"
#include "report/format/json_writer.hpp"
#include "report/html/bins.hpp"
#include "report/html/calls.hpp"

namespace mpireq::html {

// The data of a part of the page that names calls: a job, or the comparison.
struct PartData {
  json::Writer& out;
  Calls calls;  // only these stacks go into the page
  std::vector<std::string> left_out;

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

struct JobData : PartData {
  const analyse::Job& job;
  analyse::Grouping grouping;
  std::size_t traced_jobs;  // of the run, which share the room for timelines
  Bins bins{job};

  std::size_t call(analyse::SiteId site) { return calls.number(job.sites[site]); }
};

// Each writes some members of the job's object.
void write_cards(JobData& data);     // findings, pending requests, advice
void write_hang(JobData& data);      // the wait-for graph
void write_slowness(JobData& data);  // causes, waits, efficiency, regions, stretches
void write_activity(JobData& data);  // the timeline
void write_profile(JobData& data);   // lines and routines
void write_ranks(JobData& data);     // time per rank, traffic, live requests

void write_comparison(json::Writer& out, const analyse::Comparison& comparison);

}  // namespace mpireq::html
