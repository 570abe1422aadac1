#include "report/analyse/replay/outcomes.hpp"

#include <algorithm>
#include <utility>

namespace mpireq::analyse::replay {
namespace {

Outcome status_in(const load::LogEntry& entry, std::size_t first) {
  return {Outcome::Kind::has_status, entry[first + 2] != 0, static_cast<std::int32_t>(entry[first]),
          static_cast<std::int32_t>(entry[first + 1])};
}

}  // namespace

Outcomes::Posted* Outcomes::find(std::uint64_t position) {
  const auto found = std::ranges::lower_bound(posted_, position, {}, &Posted::position);
  return found != posted_.end() && found->position == position ? &*found : nullptr;
}

void Outcomes::open(Open& open, std::uint64_t position) {
  if (posted_.size() > posted_to_keep_) {
    std::erase_if(posted_, [](const Posted& each) {
      return !each.is_open && each.outcome.kind == Outcome::Kind::plain;
    });
    posted_to_keep_ = 2 * posted_.size() + 1024;
  }
  if (std::exchange(open.position, position) != position) posted_.push_back({position});
}

void Outcomes::close(Open& open, Outcome outcome) {
  if (open.position == 0) return;
  if (Posted* posted = find(open.position)) *posted = {open.position, false, outcome};
  open = {};
}

void Outcomes::end_request(const load::LogEntry& entry) {
  using format::Entry;
  using enum Outcome::Kind;
  Open& open = requests_[entry.request];
  Outcome outcome{open.is_cancelled ? unknown : plain};
  if (entry.type == Entry::complete_from) outcome = status_in(entry, 1);
  if (entry.type == Entry::cancelled) outcome = {cancelled};
  // A start that fails has posted nothing.
  if (entry.type == Entry::lost && !open.is_cancelled) {
    outcome = {open.position > entered_ ? unknown : failed};
  }
  close(open, outcome);
}

bool Outcomes::read_one() {
  using format::Entry;
  load::LogEntry entry;
  if (!reader_.next(entry)) return false;
  if (format::names_request(entry.type)) {
    requests_.resize(std::max(requests_.size(), entry.request + 1));
    if (entry.type != Entry::cancel) end_request(entry);
  }
  std::vector<Open>& calls = calls_[thread_];
  Open none;
  Open& call = calls.empty() ? none : calls.back();
  switch (entry.type) {
    case Entry::thread:
      thread_ = entry[0];
      calls_.resize(std::max(calls_.size(), thread_ + 1));
      break;
    case Entry::enter:
      entered_ = reader_.position();
      calls.emplace_back();
      break;
    case Entry::send:
    case Entry::receive:
      if (!calls.empty()) open(call, entered_);
      break;
    case Entry::status:
      close(call, status_in(entry, 0));
      break;
    case Entry::refused:
      close(call, {Outcome::Kind::unknown});
      break;
    case Entry::leave:
      close(call, {});
      if (!calls.empty()) calls.pop_back();
      break;
    case Entry::request:
      requests_[entry.request] = std::exchange(call, {});
      break;
    case Entry::start:
      open(requests_[entry.request], reader_.position());
      break;
    case Entry::cancel:
      requests_[entry.request].is_cancelled = true;
      break;
    default:
      break;
  }
  return true;
}

[[gnu::noinline]] Outcome Outcomes::of(std::uint64_t position) {
  // A call's operations follow its `enter`, at most after the definitions that they need.
  while (true) {
    while (!posted_.empty() && posted_.front().position < position) posted_.pop_front();
    const Posted* asked =
        !posted_.empty() && posted_.front().position == position ? &posted_.front() : nullptr;
    if (asked && !asked->is_open) return asked->outcome;
    // After the end of a log that is cut short, anything may have been cancelled.
    if (is_at_end_) return {asked && !is_whole_ ? Outcome::Kind::unknown : Outcome::Kind::plain};
    if (!asked && entered_ > position) return {};
    if (read_one()) continue;
    is_at_end_ = true;
    for (Open& open : requests_) {
      if (open.is_cancelled) close(open, {Outcome::Kind::unknown});
    }
  }
}

}  // namespace mpireq::analyse::replay
