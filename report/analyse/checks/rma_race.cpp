// rma-race: follows the epochs of each window, to tell when each access begins and completes.
#include <deque>
#include <map>
#include <unordered_map>

#include "report/analyse/one_sided/races.hpp"
#include "report/analyse/one_sided/shadow.hpp"

namespace mpireq::analyse::one_sided {
namespace {

using format::Action;
using format::Entry;
using Completion = std::shared_ptr<Moment>;

class RmaRaces : public replay::Consumer {
 public:
  RmaRaces(Job& job, const replay::Setting& setting)
      : job_(job), setting_(setting), races_(setting), ranks_(setting.surveys.size()) {}

  void entry(const load::LogEntry& entry, const replay::Context& context) override {
    RankState& rank = ranks_[context.rank];
    if (context.clock.own.component < 0) return;
    if (entry.type == Entry::block) {
      if (rank.blocks.size() < most_blocks) rank.blocks.push_back(entry);
    } else if (entry.type >= Entry::remote_access && entry.type <= Entry::local_access) {
      if (context.window) take_access(entry, context);
      rank.blocks.clear();
    } else if (entry.type == Entry::memory_sync) {
      races_.release(UnseenOrder::memory, context.clock);
      races_.acquire(UnseenOrder::memory, context.clock);
    } else if (format::names_request(entry.type)) {
      take_request(rank, entry, context);
    } else if (entry.type == Entry::forget && context.window) {
      if (const auto node = rank.windows.extract(context.window->id))
        segments_ -= node.mapped().shadow.size();
    } else if (context.window && context.call) {
      take_synchronization(rank, entry, context);
    }
  }

  void left(const replay::Call& call, const replay::VectorClock& clock) override {
    RankState& rank = ranks_[call.rank];
    // An operation that got no request of its own was complete at once.
    complete(std::exchange(rank.for_request, nullptr), clock);
    rank.at_origin = nullptr;
    for (const replay::Operation& operation : call.completed) {
      if (call.site.routine->action == Action::wait_epoch && operation.message) {
        auto& epochs = rank.windows[operation.message->communicator]
                           .completed_epochs[operation.message->source];
        if (epochs.empty()) continue;
        complete(epochs.front(), clock);
        epochs.pop_front();
      } else if (call.site.routine->action == Action::fence && operation.collective &&
                 operation.collective->is_complete()) {
        Shadow& shadow = rank.windows[operation.collective->communicator->id].shadow;
        segments_ -= shadow.size();
        shadow.forget_before(operation.collective->clock);
        segments_ += shadow.size();
      }
    }
  }

  void finish() override {
    races_.report(job_);
    if (!has_forgotten_) return;
    job_.notes.push_back(
        {"rma-race did not compare all accesses: over a million parts of windows were in use"});
  }

 private:
  static constexpr std::size_t most_blocks = 4096;  // of one access
  static constexpr std::size_t most_segments = 1'000'000;

  // What a rank has going on with one target.
  struct Target {
    Lock lock = Lock::none;
    Completion at_target, at_origin;
    std::vector<Completion> with_requests;
  };

  struct Window {
    std::map<int, Target> targets;
    bool is_all_locked = false;
    // As a target. An origin's MPI_Win_complete leaves its writes to this rank's MPI_Win_wait.
    Shadow shadow;
    std::map<int, std::deque<Completion>> completed_epochs;

    Lock lock_on(int target) const {
      const auto known = targets.find(target);
      return is_all_locked            ? Lock::shared
             : known == targets.end() ? Lock::none
                                      : known->second.lock;
    }
  };

  struct RankState {
    std::unordered_map<std::uint64_t, Window> windows;
    std::vector<load::LogEntry> blocks;
    Completion at_origin, for_request;  // of the current call's access
    std::unordered_map<std::int64_t, Completion> requests;
  };

  static void complete(const Completion& completion, const replay::VectorClock& clock) {
    if (completion && completion->count == 0) *completion = clock.own;
  }

  static const Completion& pending(Completion& completion) {
    return completion ? completion : completion = std::make_shared<Moment>();
  }

  static void take_request(RankState& rank, const load::LogEntry& entry,
                           const replay::Context& context) {
    if (const auto earlier = rank.requests.extract(entry[0]);
        earlier && entry.type != Entry::free) {
      complete(earlier.mapped(), context.clock);
    }
    if (entry.type == Entry::request && rank.for_request) {
      rank.requests[entry[0]] = std::exchange(rank.for_request, nullptr);
    }
  }

  void take_synchronization(RankState& rank, const load::LogEntry& entry,
                            const replay::Context& context) {
    const Action action = context.call->site.routine->action;
    const std::uint64_t id = context.window->id;
    const int named = context.window->world_rank(entry[1]);
    if (entry.type == Entry::send && action == Action::complete_epoch && named >= 0) {
      ranks_[named].windows[id].completed_epochs[context.rank].push_back(
          std::exchange(rank.windows[id].targets[named].at_target, nullptr));
    }
    if (entry.type != Entry::synchronize || action == Action::post_epoch ||
        action == Action::start_epoch || action == Action::wait_epoch) {
      return;
    }
    Window& window = rank.windows[id];
    const bool on_all = entry[1] == format::any;
    if (!on_all && named < 0) return;
    const Lock lock = entry[2] != 0 ? Lock::exclusive : Lock::shared;
    if (action == Action::lock) {
      if (on_all) window.is_all_locked = true;
      if (!on_all) window.targets[named].lock = lock;
      races_.acquire(UnseenOrder::exclusive_lock, context.clock);
      if (lock == Lock::exclusive) races_.acquire(UnseenOrder::shared_lock, context.clock);
      return;
    }
    const bool was_exclusive = !on_all && window.lock_on(named) == Lock::exclusive;
    auto [next, end] = on_all ? std::pair(window.targets.begin(), window.targets.end())
                              : window.targets.equal_range(named);
    while (next != end) {
      Target& target = next->second;
      complete(std::exchange(target.at_origin, nullptr), context.clock);
      for (const Completion& each : std::exchange(target.with_requests, {}))
        complete(each, context.clock);
      const bool at_target = action != Action::flush_local && action != Action::complete_epoch;
      if (at_target) complete(std::exchange(target.at_target, nullptr), context.clock);
      const bool is_idle =
          !target.at_target && (action == Action::unlock || target.lock == Lock::none);
      next = is_idle ? window.targets.erase(next) : std::next(next);
    }
    if (action != Action::unlock) return;
    window.is_all_locked &= !on_all;
    races_.release(was_exclusive ? UnseenOrder::exclusive_lock : UnseenOrder::shared_lock,
                   context.clock);
  }

  void take_access(const load::LogEntry& entry, const replay::Context& context) {
    if (entry.type == Entry::remote_access) return take_remote_access(entry, context);
    RankState& rank = ranks_[context.rank];
    const bool is_buffer = entry.type == Entry::origin_access;
    if (is_buffer && (!rank.at_origin || !context.call)) return;
    Access access{
        context.clock,
        is_buffer ? rank.at_origin : std::make_shared<Moment>(context.clock.own),
        is_buffer ? context.call->site.id : setting_.surveys[context.rank].sites[entry[2]].id,
        context.rank,
        entry[1] == 0 ? AccessKind::read : AccessKind::write,
        rank.windows[context.window->id].lock_on(context.rank),
        true};
    access.is_polling = !is_buffer && !access.writes() && entry[3] != 0 &&
                        rank.blocks.size() == 1 && rank.blocks[0][1] <= 8 && rank.blocks[0][3] == 1;
    touch(std::move(access), context.window->id, context.rank, 0);
  }

  void take_remote_access(const load::LogEntry& entry, const replay::Context& context) {
    const int target_rank = context.window->world_rank(entry[1]);
    if (target_rank < 0 || !context.call) return;
    RankState& rank = ranks_[context.rank];
    Window& window = rank.windows[context.window->id];
    Target& target = window.targets[target_rank];
    const format::Routine& routine = *context.call->site.routine;
    if (routine.kind != 0) {
      if (std::has_single_bit(target.with_requests.size())) {
        std::erase_if(target.with_requests,
                      [](const Completion& each) { return each->count != 0; });
      }
      target.with_requests.push_back(pending(rank.for_request));
    }
    rank.at_origin = routine.kind != 0 ? rank.for_request : pending(target.at_origin);
    // Once its result has arrived, it has happened at the target.
    const bool fetches = routine.is(state::trait::receives);
    const auto signature = static_cast<std::uint64_t>(entry[4]);
    Access access{.clock = context.clock,
                  .completed = fetches ? rank.at_origin : pending(target.at_target),
                  .site = context.call->site.id,
                  .rank = context.rank,
                  .kind = static_cast<AccessKind>(entry[3] & 3),
                  .lock = window.lock_on(target_rank),
                  .signature = signature < context.signatures.size() ? context.signatures[signature]
                                                                     : nullptr,
                  .element_bytes = entry[5]};
    if (access.writes()) races_.release(UnseenOrder::memory, context.clock);
    if (access.kind == AccessKind::atomic_write)
      races_.release(UnseenOrder::atomics, context.clock);
    access.clock.own = context.clock.own;
    if (fetches && access.is_atomic()) races_.acquire(UnseenOrder::atomics, context.clock);
    const auto& units = setting_.surveys[target_rank].units;
    const auto unit = units.find(context.window->id);
    std::int64_t base = 0;
    if (unit == units.end() || __builtin_mul_overflow(entry[2], unit->second, &base)) return;
    touch(std::move(access), context.window->id, target_rank, base);
  }

  void touch(Access made, std::uint64_t window, int target, std::int64_t base) {
    constexpr std::int64_t far = std::int64_t{1} << 48;  // so that no sum overflows
    const auto is_near = [&](std::int64_t value) { return value > -far && value < far; };
    if (made.clock.is_partial || !is_near(base)) return;
    const auto access = std::make_shared<const Access>(std::move(made));
    Shadow& shadow = ranks_[target].windows[window].shadow;
    segments_ -= shadow.size();
    std::size_t blocks = 0;
    for (const load::LogEntry& run : ranks_[access->rank].blocks) {
      if (!is_near(run[0]) || !is_near(run[1]) || !is_near(run[2])) continue;
      for (std::int64_t index = 0; index < run[3] && blocks++ < most_blocks; ++index) {
        const std::int64_t begin = base + run[0] + index * run[2];
        const Touch later{access, access->element_bytes > 0 ? begin % access->element_bytes : 0};
        shadow.add(later, begin, begin + run[1], [&](const Touch& earlier, auto first, auto end) {
          races_.add(earlier, later, {target, first, end});
        });
      }
    }
    if (segments_ + shadow.size() > most_segments) {
      shadow = {};
      has_forgotten_ = true;
    }
    segments_ += shadow.size();
  }

  Job& job_;
  const replay::Setting& setting_;
  Races races_;
  std::vector<RankState> ranks_;
  std::size_t segments_ = 0;
  bool has_forgotten_ = false;
};

const replay::RegisteredConsumer rma_races(
    "rma-race"_check, [](Job& job, auto& setting) -> replay::Made {
      // After either of those faults, epochs and windows are not what the program meant.
      if (setting.components == 0 || job.has_finding("collective-mismatch"_check) ||
          job.has_finding("rma-epoch"_check, format::Severity::error) ||
          std::ranges::none_of(setting.surveys, &replay::Survey::has_remote_accesses)) {
        return nullptr;
      }
      return std::make_unique<RmaRaces>(job, setting);
    });

}  // namespace
}  // namespace mpireq::analyse::one_sided
