#include "interpose/track/collective_log.hpp"

#include <utility>

#include "interpose/track/arena.hpp"
#include "interpose/track/rank.hpp"

namespace mpireq::track {
namespace {

constexpr std::size_t most_first_uses = 512;
constexpr std::size_t most_group_totals = 1024;

// Whoever sets `taken` owns the slot. Acquire and release hand the log from one owner to the next.
struct LogSlot {
  std::atomic<bool> taken;
  std::atomic<CollectiveLog*> log;
};

struct GroupTotals : state::CollectiveTotals, Interned {};

std::array<LogSlot, 1024> log_slots;
std::array<std::atomic<CollectiveLog*>, 64> closed_logs;
std::atomic<std::size_t> closed_log_count, first_use_count, group_totals_count;
std::atomic_flag logs_ran_out;
InternTable<GroupTotals, 8> group_totals;

void add_to_total(std::uint64_t& total, std::uint64_t more) {
  std::atomic_ref(total).fetch_add(more, std::memory_order_relaxed);
}

void seal(state::CollectiveRun& run, std::uint64_t arguments_checksum) {
  constexpr std::uint64_t one_call = state::CollectiveRun::one_call;
  run.checksum = checksum_of(run.place) + arguments_checksum;
  run.length = one_call + run.checksum % one_call;
}

}  // namespace

int side_of(const Communicator& communicator) {
  return communicator.remote.size > 0 &&
         communicator.local.runs->first > communicator.remote.runs->first;
}

CollectiveLog* CollectiveLog::open(Communicator& communicator) {
  if (communicator.id == 0) return nullptr;
  for (LogSlot& slot : log_slots) {
    if (slot.taken || slot.taken.exchange(true)) continue;
    if (!slot.log) {
      auto* made = new CollectiveLog();
      made->runs_ = Arena::publish(arena.allocate<state::CollectiveRun>(most_runs));
      slot.log = made;
    }
    CollectiveLog* log = slot.log;
    log->place_ = {.communicator = communicator.id,
                   .group = group_hash(communicator.local) + group_hash(communicator.remote),
                   .members = communicator.local.size + communicator.remote.size,
                   .position = 2 * communicator.rank + side_of(communicator)};
    return communicator.log = log;
  }
  if (!logs_ran_out.test_and_set()) {
    note("about 1,000 communicators were in use at once: collective-mismatch skips further ones");
  }
  communicator.order_unknown = true;
  return nullptr;
}

void CollectiveLog::close(Communicator& freed) {
  CollectiveLog* log = std::exchange(freed.log, nullptr);
  if (!log) return;
  CollectiveLog* oldest = closed_logs[closed_log_count++ % closed_logs.size()].exchange(log);
  if (!oldest) return;
  oldest->retire();
  std::ranges::find(log_slots, oldest, [](const LogSlot& slot) { return slot.log.load(); })->taken =
      false;
}

void CollectiveLog::end_run() {
  if (!newest_) return;
  add_calls(place_.before, newest_->arguments, newest_->place.first,
            newest_->length / state::CollectiveRun::one_call);
}

void CollectiveLog::start_run(CollectiveSite& site) {
  end_run();
  place_.first = next_ - 1;
  state::CollectiveRun& run = runs_[run_count_++ % most_runs];
  run.place = place_;
  run.arguments = site.arguments;
  seal(run, site.checksum);
  newest_ = &run;
  newest_arguments_ = site.checksum;
  note_first_use(site);
}

void CollectiveLog::note_first_use(CollectiveSite& site) {
  first_use_ = nullptr;
  if (site.first_use_count == site.first_uses.size() || first_use_count >= most_first_uses) return;
  if (std::ranges::count(site.first_uses, site.checksum) != 0) return;
  site.first_uses[site.first_use_count++] = site.checksum;
  ++first_use_count;
  auto* copy = arena.allocate<state::CollectiveRun>();
  *copy = *newest_;
  copy->place.is_first_use = 1;
  seal(*copy, site.checksum);
  first_use_ = Arena::publish(copy);
}

void CollectiveLog::take_back_latest() {
  --next_;
  newest_->length = newest_->length - state::CollectiveRun::one_call;
  if (first_use_ && first_use_->place.first == next_) first_use_->length = 0;
}

void CollectiveLog::retire() {
  end_run();
  if (next_ > 1 && (group_totals_count < most_group_totals || group_totals.find(place_.group))) {
    GroupTotals& totals = *Arena::publish(&group_totals.intern(place_.group, [&] {
      auto* made = arena.allocate<GroupTotals>();
      made->group = place_.group;
      made->members = place_.members;
      made->position = place_.position;
      ++group_totals_count;
      return made;
    }));
    add_to_total(totals.coverage, state::coverage_of(place_.communicator, next_ - 1));
    add_to_total(totals.calls, next_ - 1);
    add_to_total(totals.sums.agreed, place_.before.agreed);
    add_to_total(totals.sums.agreed_by_sequence, place_.before.agreed_by_sequence);
    add_to_total(totals.sums.balance, place_.before.balance);
    add_to_total(totals.sums.balance_by_sequence, place_.before.balance_by_sequence);
    add_to_total(totals.sums.inexact, place_.before.inexact);
  }
  state::CollectiveRun* runs = runs_;
  for (state::CollectiveRun& run : std::span(runs, std::min(run_count_, most_runs))) run.length = 0;
  *this = {};
  runs_ = runs;
}

}  // namespace mpireq::track
