#include "report/analyse/hang/deadlock.hpp"

#include <algorithm>
#include <unordered_map>

#include "report/analyse/hang/circuit.hpp"
#include "report/analyse/hang/prospects.hpp"
#include "report/analyse/hang/stillness.hpp"

namespace mpireq::analyse {
namespace {

using Gate = Circuit::Gate;

// MPI is taken to copy or unpack at least this fast, once it has all that it needs.
constexpr double least_bytes_per_s = 100e6;
// And to be held up for less than this by paging or the network.
constexpr double longest_hitch_s = 5;

bool is_grave(const Need& need) { return need.prospect >= Prospect::unanswered; }
bool is_open(const Need& need) { return need.prospect == Prospect::open; }

bool may_move_data(const Need& need) {
  if (need.prospect != Prospect::unanswered) return need.prospect != Prospect::impossible;
  const Helpers& helpers = need.helpers;
  if (helpers.sequence != 0) {
    return need.envelope->bytes > 0U && !helpers.team->disagrees(helpers.sequence);
  }
  return need.envelope->direction == "receive" && !(need.request && need.request->partitions != 0);
}

// A rank's gate opens if the rank may yet make a call. Each rank has the gate of its own number.
class Proof {
 public:
  explicit Proof(const Scene& scene) : scene_(scene), stillness_(common_stillness(scene)) {
    for (std::int64_t number = 0; number < scene.job.size; ++number) circuit_.any_of();
    always_ = circuit_.all_of();
    for (std::int64_t number = 0; number < scene.job.size; ++number) {
      if (stillness_[number] == 0) {
        circuit_.feed(always_, number);
      } else if (const Rank& rank = *scene.job.find_rank(number); !has_left(rank)) {
        for (const Wait& wait : scene.waits[number]) circuit_.feed(release_of(wait), number);
      }
    }
    circuit_.settle();
  }

  bool is_stuck(const Rank& rank) const {
    return !has_left(rank) && !circuit_.is_open(rank.number());
  }

 private:
  // A team's gates are shared by its members, which keeps the circuit linear in size.
  struct TeamGates {
    Gate any_member = 0;
    std::vector<Gate> first_members;  // [n]: the first n of Team::by_progress can all go on
  };

  const TeamGates& gates_of(const Team& team) {
    const auto [entry, is_new] = teams_.try_emplace(&team);
    TeamGates& gates = entry->second;
    if (!is_new) return gates;
    gates = {circuit_.any_of(), {always_}};
    for (const std::int64_t rank : team.ranks) circuit_.feed(rank, gates.any_member);
    if (team.ranks.empty()) circuit_.feed(always_, gates.any_member);
    for (const Team::Member& member : team.by_progress) {
      const Gate gate = circuit_.all_of();
      circuit_.feed(gates.first_members.back(), gate);
      circuit_.feed(member.rank, gate);
      gates.first_members.push_back(gate);
    }
    return gates;
  }

  Gate help_for(const Need& need) {
    const Helpers& helpers = need.helpers;
    if (is_open(need)) return always_;
    if (helpers.rank >= 0) return helpers.rank;
    const TeamGates& gates = gates_of(*helpers.team);
    return helpers.needs_all ? gates.first_members[helpers.team->behind(helpers.sequence).size()]
                             : gates.any_member;
  }

  // Whether a call that has not returned must lack help: MPI has had time for all that the rank
  // has posted, and none of that may keep it busy.
  bool idle_inside(const Wait& wait) const {
    std::vector<Need> posted;
    for (const auto& request : wait.rank->report.live) add_needs(request, posted);
    judge(scene_, *wait.rank, true, posted);
    std::ranges::copy_if(wait.needs, std::back_inserter(posted),
                         [](const Need& need) { return !need.request; });
    double bytes = 0;
    for (const Need& need : posted) {
      if (!need.envelope || need.prospect == Prospect::impossible) continue;
      bytes += static_cast<double>(need.envelope->bytes.value_or(0)) *
               static_cast<double>(need.request ? need.request->count : 1);
    }
    const double patience_s =
        std::ranges::any_of(posted, may_move_data) ? longest_hitch_s : least_stillness_s;
    return std::ranges::none_of(posted, is_open) &&
           stillness_[wait.rank->number()] >= patience_s + bytes / least_bytes_per_s;
  }

  Gate release_of(const Wait& wait) {
    const auto& needs = wait.needs;
    const auto impossible = [](const Need& need) { return need.prospect == Prospect::impossible; };
    const Gate some_help = circuit_.any_of();
    for (const Need& need : needs) circuit_.feed(help_for(need), some_help);
    if (wait.thread->any_of) {
      const bool one_complete = std::ranges::any_of(wait.thread->awaited, [&](format::Index index) {
        return wait.rank->report.live[index].complete;
      });
      if (needs.empty() || one_complete || !std::ranges::all_of(needs, is_grave)) return always_;
      return std::ranges::all_of(needs, impossible) || idle_inside(wait) ? some_help : always_;
    }
    const Gate release = circuit_.all_of();
    for (const Need& need : needs) {
      if (impossible(need)) circuit_.feed(help_for(need), release);
    }
    // Which of the others is not complete is not known, but one of them is not.
    if (std::ranges::any_of(needs, is_grave) && idle_inside(wait)) {
      circuit_.feed(some_help, release);
    }
    return release;
  }

  const Scene& scene_;
  std::vector<double> stillness_;
  Circuit circuit_;
  Gate always_ = 0;
  std::unordered_map<const Team*, TeamGates> teams_;
};

}  // namespace

RankList prove_deadlock(const Scene& scene) {
  const Proof proof(scene);
  RankList ranks;
  for (const Rank& rank : scene.job.ranks) {
    if (proof.is_stuck(rank)) ranks.push_back(rank.number());
  }
  return ranks;
}

}  // namespace mpireq::analyse
