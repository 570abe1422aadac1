// Runs the engine with its consumers, and says how much of the run they saw.
#include <fmt/core.h>

#include "report/analyse/analyses.hpp"
#include "report/analyse/replay/clock_alignment.hpp"
#include "report/analyse/replay/engine.hpp"
#include "report/analyse/waits/wait_analysis.hpp"
#include "report/analyse/words.hpp"

namespace mpireq::analyse {
namespace replay {
namespace {

// The clocks take memory by the square of this.
constexpr std::size_t most_components = 4096;

auto& registered_consumers() {
  static std::multimap<format::Check, RegisteredConsumer::Make> consumers;
  return consumers;
}

std::size_t count_components(Job& job, const std::vector<Survey>& surveys) {
  const bool has_accesses = std::ranges::any_of(surveys, &Survey::has_remote_accesses);
  const std::size_t count = std::ranges::count_if(
      surveys, [&](const Survey& each) { return Engine::needs_component(each, has_accesses); });
  if (count <= most_components) return count;
  job.notes.push_back({fmt::format(
      "message-race and rma-race are not checked: over {} ranks have wildcards or windows",
      with_commas(most_components))});
  return 0;
}

void note_coverage(Job& job, const Engine& engine, bool is_checked) {
  std::map<std::string, RankList> problems;
  double logged = 0;
  double ordered = 0;
  for (const Process& process : engine.processes()) {
    const Survey& survey = *process.survey;
    if (!survey.problem.empty()) problems[survey.problem].push_back(process.rank);
    if (!survey.rank) continue;
    const auto share = [&](double ns) {
      const auto elapsed_ns = static_cast<double>(survey.rank->report.elapsed_ns);
      return std::clamp(ns / std::max(elapsed_ns, 1.0), 0.0, 0.99);
    };
    const double seen =
        survey.is_whole ? 1 : share(survey.ns_per_tick * static_cast<double>(survey.last_tick));
    logged += seen;
    ordered += process.partial_since_ns
                   ? share(static_cast<double>(*process.partial_since_ns) - survey.start_ns)
                   : seen;
    job.event_log->events += survey.calls;
    job.event_log->bytes += survey.rank->report.events->bytes;
  }
  const auto size = static_cast<double>(job.size);
  job.event_log->coverage = logged / size;
  job.event_log->order_coverage = ordered / size;
  for (auto& [problem, ranks] : problems) {
    job.notes.push_back({"not all of the event log can be read: " + problem, std::move(ranks)});
  }
  const auto part = [&](double sum) {
    return percent(sum < size ? std::min(sum / size, 0.99) : 1);
  };
  if (is_checked && ordered < size) {
    job.notes.push_back(
        {fmt::format("type-mismatch and unmatched saw {} of the run; unsafe-send, message-race and "
                     "rma-race need "
                     "the order of all earlier events, and saw {}",
                     part(logged), part(ordered))});
  } else if (logged < size) {
    job.notes.push_back({fmt::format("the event logs cover {} of the run", part(logged))});
  }
}

}  // namespace

RegisteredConsumer::RegisteredConsumer(format::Check check, Make make) {
  registered_consumers().emplace(check, make);
}

void replay_in_time(const Job& job, const std::vector<Survey>& surveys, Consumer& consumer) {
  const Setting setting{job, surveys, true};
  Engine(setting, {&consumer}).run();
}

}  // namespace replay

void replay_events(Job& job) {
  using namespace replay;
  const auto has_log = [](const Rank& rank) { return rank.report.events && !rank.running(); };
  if (std::ranges::none_of(job.ranks, has_log)) return;
  std::vector<Survey> surveys = survey(job);
  Setting setting{job, surveys};
  setting.is_checked = std::ranges::all_of(
      surveys, [](const Survey& each) { return !each.rank || each.rank->report.check_mode; });
  if (setting.is_checked) setting.components = count_components(job, surveys);
  job.event_log.emplace();

  std::vector<std::unique_ptr<Consumer>> owned;
  std::vector<Consumer*> consumers;
  for (const auto& [check, make] : registered_consumers()) {
    if (Consumer* made = owned.emplace_back(make(job, setting)).get()) consumers.push_back(made);
  }
  job.slowness.is_traced = std::ranges::any_of(surveys, &Survey::rank) &&
                           std::ranges::all_of(surveys, [](const Survey& each) {
                             return !each.rank || each.rank->report.events->timed;
                           });
  // The clocks of one host mostly agree, and then one replay does for all.
  ClockAlignment alignment(surveys);
  Made waits = job.slowness.is_traced && alignment.is_one_host()
                   ? waits::make_analysis(job, surveys)
                   : nullptr;
  if (job.slowness.is_traced) consumers.push_back(&alignment);
  if (waits) consumers.push_back(waits.get());
  {
    Engine engine(setting, consumers);
    engine.run();
    note_coverage(job, engine, setting.is_checked);
  }
  if (!job.slowness.is_traced || (waits && !alignment.has_conflicts())) return;
  const std::vector<ClockCorrection> corrections = alignment.corrections();
  for (Rank& rank : job.ranks) {
    surveys[rank.number()].correct(rank.clock_correction = corrections[rank.number()]);
  }
  replay_in_time(job, surveys, *(waits = waits::make_analysis(job, surveys)));
}

}  // namespace mpireq::analyse
