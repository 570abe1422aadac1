// The always-on checks of what a program does with a handle: stale-handle, bad-start,
// never-started, wrong-kind, partition and freed-receive. `by` is the site of the call.
#pragma once

#include <cstdint>

#include "interpose/track/handle_table.hpp"
#include "interpose/track/request.hpp"

namespace mpireq::checks {

// What only some requests accept. Every request accepts the Wait and Test families.
enum class Use : std::uint8_t { start, cancel, free, make_ready, ask_arrived, mark_complete };

// `position` is in the call's array, or negative if it takes one handle.
[[gnu::cold]] void stale_handle(const track::SiteStats& by, std::int64_t position);
// Under --check, the layer beneath knows the handle's past, and reports in place of stale_handle().
inline bool stale_handles_named_beneath = false;
void unknown_handle(const track::SiteStats& by, std::int64_t position);
void never_started(const track::SiteStats& by, const track::Request& request);

// Each returns whether the standard allows it.
bool check_use(const track::SiteStats& by, Use use, const track::Request& request);
bool check_use(const track::SiteStats& by, Use use, const track::SharedValue& value);
void null_request_used(const track::SiteStats& by, Use use);

// Also counts the partitions as ready.
void check_made_ready(const track::SiteStats& by, track::Request& request, int first, int last);
bool check_partition(const track::SiteStats& by, const track::Request& request, int partition);

}  // namespace mpireq::checks
