#include "report/load/validate.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cctype>
#include <initializer_list>
#include <stdexcept>

namespace mpireq::load {
namespace {

using format::RankReport;

constexpr std::int64_t max_stack = 1024;

void within(std::string_view what, std::int64_t value, std::int64_t least, std::int64_t most) {
  if (value < least || value > most) {
    throw std::runtime_error(
        fmt::format("{} is {}, outside the limits of {} to {}", what, value, least, most));
  }
}

void one_of(std::string_view what, std::string_view value,
            std::initializer_list<std::string_view> allowed) {
  if (std::find(allowed.begin(), allowed.end(), value) == allowed.end()) {
    throw std::runtime_error(fmt::format("{} has the unknown value \"{:.40}\"", what, value));
  }
}

// Indexes come alone, as optionals and as arrays, and so do records.
template <class T>
void for_each_element(const T& value, const auto& visit) {
  if constexpr (requires { value.has_value(); }) {
    if (value) visit(*value);
  } else if constexpr (requires { value.front(); }) {
    for (const auto& element : value) visit(element);
  } else {
    visit(value);
  }
}

void index_in(std::string_view what, const auto& indexes, const auto& array) {
  for_each_element(indexes, [&](format::Index index) {
    if (index < array.size()) return;
    throw std::runtime_error(
        fmt::format("it refers to {} {}, but lists only {}", what, index, array.size()));
  });
}

void validate_indexes(const RankReport& report, auto field, const auto& value) {
  using enum format::Attribute;
  if constexpr (field.has(in_modules)) index_in("module", value, report.modules);
  if constexpr (field.has(in_frames)) index_in("frame", value, report.frames);
  if constexpr (field.has(in_sites)) index_in("site", value, report.sites);
  if constexpr (field.has(in_communicators)) index_in("communicator", value, report.communicators);
  if constexpr (field.has(in_live)) index_in("live request", value, report.live);
  if constexpr (field.has(in_signatures)) index_in("signature", value, report.messages->signatures);
  if constexpr (field.has(in_collective_arguments)) {
    index_in("collective call", value, report.collectives.arguments);
  }
}

void validate_group(const RankReport& report, const std::vector<format::RankRun>& runs) {
  std::int64_t members = 0;
  for (const auto& run : runs) {
    within("a communicator's count", run.count, 0, max_ranks);
    within("a communicator's size", members += run.count, 0, max_ranks);
    if (run.first == format::outside || run.count == 0) continue;
    within("a communicator's stride", run.stride, -max_ranks, max_ranks);
    within("a communicator's rank", run.first, 0, report.size - 1);
    within("a communicator's rank", run.first + run.stride * (run.count - 1), 0, report.size - 1);
  }
}

// The limits of a record's own values.
template <class T>
void validate_values(const RankReport& report, const T& record) {
  if constexpr (std::same_as<T, format::Finding>) {
    one_of("a severity", record.severity, {"error", "warning"});
  } else if constexpr (std::same_as<T, format::Envelope>) {
    within("a world_peer", record.world_peer.value_or(0), format::outside, report.size - 1);
  } else if constexpr (std::same_as<T, format::Site>) {
    within("a stack's depth", std::ssize(record.stack), 0, max_stack);
  } else if constexpr (std::same_as<T, format::Peer>) {
    within("a peer's rank", record.rank, format::outside, report.size - 1);
  } else if constexpr (std::same_as<T, format::Communicator>) {
    validate_group(report, record.ranks);
    validate_group(report, record.remote);
  } else if constexpr (std::same_as<T, format::Events>) {
    if (!record.file.ends_with(".events") || record.file.find('/') != std::string::npos) {
      throw std::runtime_error(
          "its event log must be a file beside it, whose name ends in .events");
    }
    within("the event log's bytes", static_cast<std::int64_t>(record.bytes),
           std::ssize(record.tail) / 2, INT64_MAX);
    within("ticks_per_second", static_cast<std::int64_t>(record.ticks_per_second), 1, INT64_MAX);
  } else if constexpr (std::same_as<T, format::Signature>) {
    within("a signature's length", std::ssize(record.stretches), 1, format::most_stretches);
  } else if constexpr (std::same_as<T, format::Channel>) {
    const std::int64_t least = record.receives ? format::any : 0;
    within("a channel's peer", record.peer, least, report.size - 1);
    within("a channel's tag", record.tag, least, INT32_MAX);
  }
}

template <class T>
void validate_part(const RankReport& report, const T& part) {
  if constexpr (format::Record<T>) {
    validate_values(report, part);
    const auto validate_field = [&](auto field, const auto& value) {
      validate_indexes(report, field, value);
      for_each_element(value, [&](const auto& element) { validate_part(report, element); });
    };
    format::for_each_field<T>(validate_field, part);
  }
}

}  // namespace

bool is_identifier(std::string_view name) {
  return !name.empty() && name.size() <= 200 &&
         std::all_of(name.begin(), name.end(), [](unsigned char letter) {
           return std::isalnum(letter) != 0 || letter == '_' || letter == '-';
         });
}

void validate(const RankReport& report) {
  if (!is_identifier(report.run) || !is_identifier(report.job)) {
    throw std::runtime_error("its run and job must be 1 to 200 letters, digits, _ or -");
  }
  within("size", report.size, 1, max_ranks);
  within("rank", report.rank, 0, report.size - 1);
  one_of("end", report.end, {"finalized", "aborted", "died", "running"});
  validate_part(report, report);
}

}  // namespace mpireq::load
