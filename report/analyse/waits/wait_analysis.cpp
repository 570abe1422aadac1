#include "report/analyse/waits/wait_analysis.hpp"

#include <map>
#include <unordered_map>

#include "report/analyse/waits/hold_up.hpp"
#include "report/analyse/waits/hot_stack.hpp"
#include "report/analyse/waits/recent_time.hpp"

namespace mpireq::analyse::waits {
namespace {

// Shorter waits are explained once they add up to this, by the latest of them.
constexpr std::int64_t least_explained_ns = 100'000;
constexpr std::size_t most_causes = 32;  // in one list

using ByRank = std::map<int, double>;
using ByPlace = std::map<Place, ByRank>;

class WaitAnalysis : public replay::Consumer {
 public:
  WaitAnalysis(Job& job, const std::vector<replay::Survey>& surveys)
      : job_(job), surveys_(surveys), threads_(surveys.size()) {
    for (std::size_t number = 0; number < surveys.size(); ++number) {
      const replay::Survey& survey = surveys[number];
      if (!survey.rank) continue;
      threads_[number].resize(std::max<std::int64_t>(survey.threads, 1));
      threads_[number][0].left_ns =
          static_cast<std::int64_t>(std::clamp(survey.start_ns, -1e17, 1e17));
      for (const format::Sample& sample : survey.rank->report.events->samples) {
        if (!sample.site || sample.thread < 0 || sample.thread >= std::ssize(threads_[number]))
          continue;
        threads_[number][sample.thread].samples.emplace_back(
            survey.time_of(static_cast<double>(sample.tick)), survey.rank->sites[*sample.site]);
      }
      for (Thread& thread : threads_[number]) std::ranges::sort(thread.samples, std::greater());
    }
  }

  void entered(const replay::Call& call) override {
    if (call.depth > 0) return;
    Thread& thread = threads_[call.rank][call.thread];
    const Place place{thread.last_site, call.site.id};
    const std::int64_t left_ns = thread.left_ns.value_or(call.began_ns);
    thread.time.add_work(left_ns, call.began_ns, place);
    auto& samples = thread.samples;
    for (; !samples.empty() && samples.back().first < static_cast<double>(call.began_ns);
         samples.pop_back()) {
      if (samples.back().first < static_cast<double>(left_ns)) continue;
      samples_[place][{call.rank, samples.back().second}] += 1;
    }
  }

  void left(const replay::Call& call, const replay::VectorClock& /*clock*/) override {
    if (call.depth > 0) return;
    Thread& thread = threads_[call.rank][call.thread];
    thread.last_site = call.site.id;
    thread.left_ns = call.ended_ns;
    const Place place{Place::within, call.site.id};
    const format::Routine& routine = *call.site.routine;
    if (routine.is(state::trait::lifecycle) ||
        !routine.is(state::trait::blocks | state::trait::polls)) {
      return thread.time.add_work(call.began_ns, call.ended_ns, place);
    }
    const HoldUp hold_up = find_hold_up(call);
    const SiteId posted = hold_up.operation ? hold_up.operation->site.id : call.site.id;
    const std::int64_t came_ns = call.began_ns + hold_up.waited_ns;
    if (hold_up.waited_ns > 0) {
      Tally& tally = tally_of(thread, call, hold_up.kind, posted);
      tally.ns += hold_up.waited_ns;
      tally.unexplained_ns += hold_up.waited_ns;
      if (tally.unexplained_ns >= least_explained_ns) explain(thread, call, hold_up, tally);
      thread.time.add_wait(call.began_ns, came_ns, place, tally.latest);
    }
    tally_of(thread, call, Kind::transfer, posted).ns += call.ended_ns - came_ns;
    thread.time.add_work(came_ns, call.ended_ns, place);
    note_meetings(thread, call, hold_up);
  }

  void finish() override {
    Slowness& slowness = job_.slowness;
    std::map<Key, ByRank> waited;
    slowness.traced_seconds = 0;
    for (const Rank* rank : job_.selected_ranks()) {
      const replay::Survey& survey = surveys_[rank->number()];
      slowness.traced_seconds += (survey.end_ns() - survey.start_ns) / 1e9;
      for (const Thread& thread : threads_[rank->number()]) {
        for (const auto& [key, tally] : thread.tallies) {
          waited[key][static_cast<int>(rank->number())] += static_cast<double>(tally.ns) / 1e9;
        }
      }
    }
    ByPlace all;
    slowness.waits.clear();
    for (const auto& [key, by_rank] : waited) {
      const auto [site, posted, kind] = key;
      Waiting waiting{.cause = std::string(name(kind)), .site = site, .posted = posted};
      for (const auto& [rank, seconds] : by_rank) waiting.seconds += seconds;
      waiting.ranks = leading(by_rank);
      waiting.caused_by = causes_in(blamed_[key]);
      for (const auto& [place, blamed] : blamed_[key]) {
        for (const auto& [rank, seconds] : blamed) all[place][rank] += seconds;
      }
      if (waiting.seconds > 0) slowness.waits.push_back(std::move(waiting));
    }
    std::ranges::stable_sort(slowness.waits, std::greater(), &Waiting::seconds);
    slowness.causes = causes_in(all);
  }

 private:
  using Key = std::tuple<SiteId, SiteId, Kind>;  // the call, and the one that posted the operation

  struct Tally {
    std::int64_t ns = 0, unexplained_ns = 0;
    Blames latest;
  };

  struct Thread {
    RecentTime time;
    SiteId last_site = Place::start;
    std::optional<std::int64_t> left_ns;
    std::vector<std::pair<double, SiteId>> samples;  // that are yet to come, the next last
    std::map<Key, Tally> tallies;
    // When it last had word from all ranks; from a rank, or on a communicator.
    std::int64_t met_all_ns = INT64_MIN;
    std::unordered_map<std::uint64_t, std::int64_t> met_ns;
  };

  static Tally& tally_of(Thread& thread, const replay::Call& call, Kind kind, SiteId posted) {
    return thread.tallies[{call.site.id, posted, kind}];
  }

  static std::uint64_t partner_of(const replay::Operation& operation) {
    if (operation.collective) return operation.collective->communicator->id;
    const bool is_send = operation.role == replay::Operation::Role::send;
    return is_send ? operation.message->destination : operation.message->source;
  }

  void note_meetings(Thread& thread, const replay::Call& call, const HoldUp& hold_up) const {
    if (thread.met_ns.size() > 4096) thread.met_ns.clear();
    for (const replay::Operation& operation : call.completed) {
      if (operation.synchronizes && operation.collective->size == surveys_.size()) {
        thread.met_all_ns = call.ended_ns;
      } else if (operation.synchronizes || operation.role == replay::Operation::Role::receive ||
                 (&operation == hold_up.operation && hold_up.waited_ns > 0)) {
        thread.met_ns[partner_of(operation)] = call.ended_ns;
      }
    }
  }

  void explain(const Thread& thread, const replay::Call& call, const HoldUp& hold_up,
               Tally& tally) {
    const auto met = thread.met_ns.find(partner_of(*hold_up.operation));
    const std::int64_t met_ns =
        std::max(thread.met_all_ns, met == thread.met_ns.end() ? INT64_MIN : met->second);
    const replay::Entrant& late = hold_up.late;
    tally.latest = threads_[late.rank][late.thread].time.explain(
        late.rank, late.entered_ns, thread.time, call.began_ns, met_ns);
    const double seconds = static_cast<double>(std::exchange(tally.unexplained_ns, 0)) / 1e9;
    if (!surveys_[call.rank].rank->selected) return;
    ByPlace& blamed = blamed_[{call.site.id, hold_up.operation->site.id, hold_up.kind}];
    for (const auto& [rank, place, share] : tally.latest) {
      if (rank >= 0) blamed[place][rank] += seconds * share;
    }
  }

  // Those with at least a fifth as much as the one that has the most.
  static RankList leading(const ByRank& by_rank) {
    double most = 0;
    for (const auto& [rank, seconds] : by_rank) most = std::max(most, seconds);
    RankList ranks;
    for (const auto& [rank, seconds] : by_rank) {
      if (seconds >= most / 5) ranks.push_back(rank);
    }
    return ranks;
  }

  std::vector<Cause> causes_in(ByPlace blamed) {
    std::vector<std::pair<Cause, Place>> found;
    for (auto& [place, by_rank] : blamed) {
      while (!by_rank.empty()) {
        Cause cause{
            .ranks = leading(by_rank), .in_call = place.from == Place::within, .to = place.to};
        if (place.from != Place::start) cause.from = cause.in_call ? place.to : place.from;
        for (const std::int64_t rank : cause.ranks) {
          cause.seconds += by_rank.extract(static_cast<int>(rank)).mapped();
        }
        found.emplace_back(std::move(cause), place);
      }
    }
    std::ranges::stable_sort(found, std::greater(),
                             [](const auto& each) { return each.first.seconds; });
    std::vector<Cause> causes;
    for (auto& [cause, place] : found) {
      if (causes.size() == most_causes) break;
      cause.hot_stack = hot_stack(place, cause.ranks);
      causes.push_back(std::move(cause));
    }
    return causes;
  }

  // The average blamed rank's samples, less the average of the others that have any there.
  const symbolize::Stack& hot_stack(Place place, const RankList& blamed) {
    const auto [known, is_new] = hot_stacks_.try_emplace({place, blamed});
    if (!is_new) return known->second;
    const auto is_blamed = [&](int rank) { return std::ranges::binary_search(blamed, rank); };
    RankList others;
    for (const auto& [key, count] : samples_[place]) {
      if (!is_blamed(key.first)) add_rank(others, key.first);
    }
    std::vector<WeightedStack> stacks;
    for (const auto& [key, count] : samples_[place]) {
      const auto ns = static_cast<double>(surveys_[key.first].rank->report.events->sample_ns);
      const auto ranks =
          static_cast<double>(is_blamed(key.first) ? std::ssize(blamed) : -std::ssize(others));
      stacks.push_back({&job_.sites[key.second].stack, count * ns / ranks});
    }
    return known->second = find_hot_stack(std::move(stacks));
  }

  Job& job_;
  const std::vector<replay::Survey>& surveys_;
  std::vector<std::vector<Thread>> threads_;  // by rank
  std::map<Key, ByPlace> blamed_;
  std::map<Place, std::map<std::pair<int, SiteId>, double>> samples_;
  std::map<std::pair<Place, RankList>, symbolize::Stack> hot_stacks_;
};

}  // namespace

replay::Made make_analysis(Job& job, const std::vector<replay::Survey>& surveys) {
  return std::make_unique<WaitAnalysis>(job, surveys);
}

}  // namespace mpireq::analyse::waits
