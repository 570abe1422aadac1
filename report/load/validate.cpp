#include "report/load/validate.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cctype>
#include <initializer_list>
#include <stdexcept>

namespace mpireq::load {
namespace {

using format::Index;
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

void index_in(std::string_view what, std::optional<Index> index, const auto& array) {
  if (index && *index >= array.size()) {
    throw std::runtime_error(
        fmt::format("it refers to {} {}, but lists only {}", what, *index, array.size()));
  }
}

void validate_envelope(const RankReport& report, const format::Envelope& envelope) {
  index_in("communicator", envelope.communicator, report.communicators);
  within("a world_peer", envelope.world_peer.value_or(0), format::outside, report.size - 1);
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

void validate_profile(const RankReport& report) {
  for (const auto& frame : report.frames) index_in("module", frame.module, report.modules);
  for (const auto& site : report.sites) {
    within("a stack's depth", std::ssize(site.stack), 0, max_stack);
    for (const Index frame : site.stack) index_in("frame", frame, report.frames);
    if (site.last) validate_envelope(report, *site.last);
  }
  for (const auto& peer : report.peers) {
    within("a peer's rank", peer.rank, format::outside, report.size - 1);
  }
}

void validate_activity(const RankReport& report) {
  for (const auto& communicator : report.communicators) {
    index_in("site", communicator.site, report.sites);
    validate_group(report, communicator.ranks);
    validate_group(report, communicator.remote);
  }
  for (const auto& request : report.live) {
    index_in("site", request.site, report.sites);
    for (const auto& envelope : request.envelopes) validate_envelope(report, envelope);
  }
  for (const auto& thread : report.threads) {
    index_in("site", thread.site, report.sites);
    for (const auto& envelope : thread.envelopes) validate_envelope(report, envelope);
    for (const Index request : thread.awaited) index_in("live request", request, report.live);
  }
}

void validate_messages(const RankReport& report, const format::Messages& messages) {
  for (const auto& signature : messages.signatures) {
    within("a signature's length", std::ssize(signature.stretches), 1, format::most_stretches);
  }
  for (const auto& channel : messages.channels) {
    const std::int64_t least = channel.receives ? format::any : 0;
    within("a channel's peer", channel.peer, least, report.size - 1);
    within("a channel's tag", channel.tag, least, INT32_MAX);
    index_in("communicator", channel.communicator, report.communicators);
    for (const auto& batch : channel.batches) {
      index_in("site", batch.site, report.sites);
      index_in("signature", batch.signature, messages.signatures);
    }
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
  for (const auto& finding : report.findings) {
    one_of("a severity", finding.severity, {"error", "warning"});
    index_in("site", finding.site, report.sites);
    for (const auto& related : finding.related) index_in("site", related.site, report.sites);
    if (finding.envelope) validate_envelope(report, *finding.envelope);
  }
  validate_profile(report);
  validate_activity(report);
  if (report.messages) validate_messages(report, *report.messages);
}

}  // namespace mpireq::load
