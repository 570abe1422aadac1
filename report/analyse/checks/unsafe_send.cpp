// unsafe-send: the cycles that the replay meets, since it buffers no send and has every collective
// synchronize.
#include <fmt/core.h>

#include <map>

#include "report/analyse/replay/words.hpp"
#include "report/analyse/words.hpp"

namespace mpireq::analyse {
namespace {

class UnsafeSends : public replay::Consumer {
 public:
  UnsafeSends(Job& job, const replay::Setting& setting) : job_(job), setting_(setting) {}

  void found_cycle(std::span<const replay::Wait> cycle) override {
    if (!std::ranges::all_of(cycle, &replay::Wait::is_forced)) return;
    // A send is the likelier to wait, so it leads.
    const auto lead = std::ranges::min_element(cycle, {}, [](const replay::Wait& wait) {
      return std::tuple(!wait.is_optional, !wait.operation->message, wait.call->rank);
    });
    if (!lead->is_optional) return;
    const auto [known, is_new] = cycles_.try_emplace({lead->operation->site.id, lead->call->rank});
    for (std::size_t step = 0; is_new && step < cycle.size(); ++step) {
      const replay::Wait& wait = cycle[(lead - cycle.begin() + step) % cycle.size()];
      known->second.push_back({wait.call->rank, wait.peer, wait.call->site.id, *wait.operation});
    }
  }

  void finish() override {
    for (const auto& [lead, cycle] : cycles_) {
      if (std::ranges::all_of(cycle, &Step::has_happened)) job_.add_finding(finding_of(cycle));
    }
  }

 private:
  struct Step {
    int rank, peer;
    SiteId waits_in;
    replay::Operation operation;

    // Or else the fault is another, such as a message that is never received.
    bool has_happened() const {
      const auto& message = operation.message;
      return message ? message->is_paired() && message->is_certain
                     : operation.collective->is_complete();
    }
  };

  std::string describe(const Step& step) const {
    const std::string call = replay::name_call(job_.sites[step.waits_in]);
    const auto* message = step.operation.message.get();
    const std::string what =
        !message
            ? "join in"
            : fmt::format("{} {} with tag {}",
                          step.operation.role == replay::Operation::Role::send ? "receive" : "send",
                          byte_size(message->send.bytes), message->tag);
    return fmt::format("rank {} would wait in {} for {} to {}", step.rank, call,
                       step.peer == step.rank ? "itself" : fmt::format("rank {}", step.peer), what);
  }

  Finding finding_of(const std::vector<Step>& cycle) const {
    constexpr std::size_t most_steps = 4;
    const replay::Operation& lead = cycle.front().operation;
    const std::string& routine = job_.sites[lead.site.id].routine;
    Finding finding{.check = std::string(info("unsafe-send"_check).name), .site = lead.site.id};
    if (lead.message) {
      finding.message =
          fmt::format("the job would deadlock if MPI did not buffer this {}", routine);
      finding.arguments = replay::arguments_of(setting_, *lead.message, true);
    } else {
      finding.message =
          fmt::format("the job would deadlock if this {} waited for all ranks", routine);
      finding.hint =
          "a collective may synchronize: call it, and the other operations, in one order on all "
          "ranks";
    }
    std::map<std::pair<std::string, SiteId>, RankList> others;
    for (const Step& step : cycle) {
      if (finding.details.size() < most_steps) finding.details.push_back(describe(step));
      const replay::Operation& operation = step.operation;
      const bool is_like_lead = operation.site.id == lead.site.id;
      if (is_like_lead) add_rank(finding.ranks, step.rank);
      if (step.waits_in != lead.site.id) add_rank(others[{"blocked", step.waits_in}], step.rank);
      if (!is_like_lead || !operation.message || !finding.arguments) continue;
      format::keep_common(*finding.arguments,
                          replay::arguments_of(setting_, *operation.message, true));
      add_rank(others[{"received", operation.message->receive.site}], step.peer);
    }
    if (cycle.size() > most_steps) {
      finding.details.push_back(fmt::format("and so on, in a cycle of {} ranks", cycle.size()));
    }
    for (auto& [site, ranks] : others) {
      if (finding.related.size() == 2 * most_steps) break;
      finding.related.push_back({site.first, site.second, std::move(ranks)});
    }
    finding.count = finding.ranks.size();
    return finding;
  }

  Job& job_;
  const replay::Setting& setting_;
  std::map<std::pair<SiteId, int>, std::vector<Step>> cycles_;  // the first that each call led
};

const replay::RegisteredConsumer unsafe_sends("unsafe-send"_check,
                                              [](Job& job, auto& setting) -> replay::Made {
                                                if (!setting.is_checked ||
                                                    job.has_finding("collective-mismatch"_check))
                                                  return nullptr;
                                                return std::make_unique<UnsafeSends>(job, setting);
                                              });

}  // namespace
}  // namespace mpireq::analyse
