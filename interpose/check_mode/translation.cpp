#include "interpose/check_mode/translation.hpp"

#include <fmt/format.h>

#include <utility>

#include "interpose/checks/findings.hpp"
#include "interpose/checks/misuse.hpp"
#include "interpose/mpi/requests.hpp"

namespace mpireq::check_mode {
namespace {

using checks::Check;
using checks::Diagnostic;

std::uint64_t arrays_seen = 0;

std::string noun(const state::Site& creator) {
  return checks::noun(*static_cast<const track::Site&>(creator).called);
}

void diagnose_stale(const Call& call, const Identity& token, std::int64_t position) {
  const bool freed = token.ended && (token.ended->traits & trait::completes) == 0;
  Diagnostic diagnostic{
      "stale-handle"_check, call.stats->site,
      fmt::format("{} was given a stale copy{} of the handle of a request that was already {}: {}",
                  call.routine.name, position < 0 ? "" : fmt::format(", at index {},", position),
                  freed ? "freed" : "completed",
                  fmt::format("an earlier {}", noun(*token.created)))};
  diagnostic.subject = token.created;
  diagnostic.envelope = token.envelope;
  diagnostic.related.push_back({"created", token.created});
  if (token.ended) diagnostic.related.push_back({freed ? "freed" : "completed", token.ended});
  checks::record(diagnostic);
}

void diagnose_repeat(const Call& call, const Request& request, std::size_t index) {
  Diagnostic diagnostic{"stale-handle"_check, call.stats->site,
                        fmt::format("{} was given one {} request twice, again at index {}",
                                    call.routine.name, noun(*request.site), index),
                        "put each request into the array once"};
  diagnostic.subject = request.site;
  diagnostic.envelope = request.envelope;
  diagnostic.related.push_back({"created", request.site});
  checks::record(diagnostic);
}

bool tracker_knows(MPI_Request value) {
  const track::Entry entry = track::handle_table.find(handle_bits(value));
  return entry.is_shared() || entry.live(handle_bits(value));
}

}  // namespace

Translation::Translation(const Call& call, MPI_Request* given, std::optional<int> count)
    : call_(call), given_(given), is_array_(count.has_value()), handles_(given) {
  const std::size_t size = given ? std::max(count.value_or(1), 0) : 0;
  guarded([&] {
    if (size == 0 || mpi::gave_up) return;
    slots_ = slot_storage_.make(size);
    MPI_Request* copies = handle_storage_.make(size);
    const std::lock_guard lock(mutex);
    handles_ = copies;
    const std::uint64_t serial = ++arrays_seen;
    for (std::size_t index = 0; index < size; ++index) look_up(index, given[index], serial);
    size_ = size;
  });
  for (std::size_t index = size_; index < size; ++index) remove_token(given[index]);
  if (call.outputs && is_array_) call.outputs->handles = handles_;
  // Without the tool, MPI may well have taken a stale handle for that of a complete request.
  for (std::size_t index = 0; any_fault_ && index < size_; ++index) {
    if (slots_[index].fault != Fault::stale) continue;
    guarded([&] { handles_[index] = new_complete_request(); });
  }
}

Translation::~Translation() {
  if (call_.outputs && is_array_) call_.outputs->handles = given_;
  for (std::size_t index = 0; any_fault_ && index < size_; ++index) {
    if (slots_[index].fault == Fault::stale && handles_[index] != MPI_REQUEST_NULL) {
      library.Request_free(&handles_[index]);
    }
  }
}

void Translation::look_up(std::size_t index, MPI_Request value, std::uint64_t serial) {
  handles_[index] = value;
  slots_[index] = {nullptr, Fault::none};
  if (value == MPI_REQUEST_NULL) return;
  const std::int64_t position = is_array_ ? static_cast<std::int64_t>(index) : -1;
  const auto set_aside = [&](Fault fault, auto diagnose) {
    handles_[index] = MPI_REQUEST_NULL;
    slots_[index].fault = fault;
    any_fault_ = true;
    if (call_.stats) guarded(diagnose);
  };

  Identity* identity = find_identity(value);
  Request* request = identity ? identity->request : nullptr;
  if (!request && identity && identity->is_token) {
    return set_aside(Fault::stale, [&] { diagnose_stale(call_, *identity, position); });
  }
  if (!request) {
    if (call_.stats && checks::stale_handles_named_beneath && !tracker_knows(value)) {
      guarded([&] { checks::unknown_handle(*call_.stats, position); });
    }
    return;
  }
  // To look at a request twice, or to wait twice for a persistent one, harms nothing.
  const bool repeated = std::exchange(identity->seen_in, serial) == serial;
  const bool completes = call_.routine.is(trait::completes);
  if (repeated && completes && !request->creator->persistent()) {
    return set_aside(Fault::repeated, [&] { diagnose_repeat(call_, *request, index); });
  }
  handles_[index] = request->handle;
  if (repeated) {
    const bool starts = !completes && !call_.routine.is(trait::polls);
    if (starts && call_.stats) guarded([&] { diagnose_repeat(call_, *request, index); });
    slots_[index].fault = Fault::repeated;
    any_fault_ = true;
    return;
  }
  slots_[index].request = request;
}

void Translation::clear_repeats(MPI_Request value) const {
  for (std::size_t index = 0; index < size_; ++index) {
    if (slots_[index].fault == Fault::repeated && given_[index] == value) {
      given_[index] = MPI_REQUEST_NULL;
    }
  }
}

void Translation::write_back() {
  for (std::size_t index = 0; index < size_; ++index) {
    Request* request = slots_[index].request;
    const Fault fault = slots_[index].fault;
    MPI_Request now = handles_[index];
    if (fault == Fault::repeated || (fault == Fault::stale && now != MPI_REQUEST_NULL)) continue;
    if (request && now != MPI_REQUEST_NULL && request->identity->is_token) {
      if (request->handle != now) request->handle = now;  // MPI_Start may replace it
      continue;
    }
    if (given_[index] == now) continue;
    if (any_fault_ && request) clear_repeats(given_[index]);
    given_[index] = now;
    if (!request) continue;
    slots_[index].request = nullptr;
    guarded([&] {
      ended(call_, *request, Ending::unknown);
      retire(call_, *request);
    });
  }
}

void Translation::before_jump() {
  if (!call_.routine.is(trait::completes)) return;
  guarded([&] {
    for (std::size_t index = 0; index < size_; ++index) {
      if (Request* each = request(index)) ended(call_, *each, Ending::unknown);
    }
  });
  write_back();
}

}  // namespace mpireq::check_mode
