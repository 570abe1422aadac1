#include <algorithm>
#include <set>
#include <unordered_map>

#include "report/analyse/hang/steps.hpp"
#include "report/analyse/hang/wait_for_graph.hpp"

namespace mpireq::analyse {
namespace {

using NodeId = WaitForGraph::NodeId;

// MPI is taken to copy or unpack at least this fast, once it has all that it needs.
constexpr double least_bytes_per_s = 100e6;
// And to be held up for less than this by paging or the network.
constexpr double longest_delay_s = 5;

bool is_grave(const Need& need) { return need.completion >= CompletionState::unanswered; }
bool can_proceed(const Need& need) { return need.completion == CompletionState::open; }

bool may_move_data(const Need& need) {
  if (need.completion != CompletionState::unanswered)
    return need.completion != CompletionState::impossible;
  const Helpers& helpers = need.helpers;
  if (helpers.sequence != 0) {
    return need.envelope->bytes > 0U && !helpers.progress->disagrees(helpers.sequence);
  }
  return need.envelope->direction == "receive" && !(need.request && need.request->partitions != 0);
}

// A rank's node can proceed if the rank may yet make a call. Each rank has the node of its own
// number.
class Prover {
 public:
  Prover(const JobSnapshot& snapshot, Polling polling)
      : snapshot_(snapshot), blocked_s_(common_blocked_time(snapshot, polling)) {
    for (std::int64_t number = 0; number < snapshot.job.size; ++number) graph_.any_of();
    always_ = graph_.all_of();
    for (std::int64_t number = 0; number < snapshot.job.size; ++number) {
      if (blocked_s_[number] == 0) {
        graph_.add_edge(always_, number);
      } else if (const Rank& rank = *snapshot.job.find_rank(number); !has_left(rank)) {
        for (const Wait& wait : snapshot.waits[number]) {
          graph_.add_edge(release_of(wait), number);
          if (wait.is_polling()) add_other_requests(wait);
        }
      }
    }
  }

  Proof prove() && {
    const auto ranks = static_cast<NodeId>(snapshot_.job.size);
    // For each node, the first rank in the chain that let it proceed.
    std::vector<std::int64_t> origin(graph_.size(), -1);
    graph_.settle([&](NodeId input, NodeId node) {
      origin[node] = origin[input] < 0 && node < ranks ? static_cast<int>(node) : origin[input];
    });
    Proof proof{.blocked_s = std::move(blocked_s_)};
    std::set<std::int64_t> obstacles;
    for (const Rank& rank : snapshot_.job.ranks) {
      const std::int64_t number = rank.number();
      if (has_left(rank)) continue;
      if (!graph_.can_proceed(number)) {
        proof.stuck.push_back(number);
      } else if (std::ranges::any_of(snapshot_.waits[number], &Wait::is_noticeable)) {
        obstacles.insert(origin[number]);
      }
    }
    proof.obstacles.assign(obstacles.begin(), obstacles.end());
    return proof;
  }

 private:
  // A communicator's nodes are shared by its members, which keeps the graph linear in size.
  struct CommunicatorNodes {
    NodeId any_member = 0;
    std::vector<NodeId>
        first_members;  // [n]: the first n of CommunicatorProgress::by_progress can all go on
  };

  const CommunicatorNodes& nodes_of(const CommunicatorProgress& progress) {
    const auto [entry, is_new] = communicators_.try_emplace(&progress);
    CommunicatorNodes& nodes = entry->second;
    if (!is_new) return nodes;
    nodes = {graph_.any_of(), {always_}};
    for (const std::int64_t rank : progress.ranks) graph_.add_edge(rank, nodes.any_member);
    if (progress.ranks.empty()) graph_.add_edge(always_, nodes.any_member);
    for (const CommunicatorProgress::Member& member : progress.by_progress) {
      const NodeId node = graph_.all_of();
      graph_.add_edge(nodes.first_members.back(), node);
      graph_.add_edge(member.rank, node);
      nodes.first_members.push_back(node);
    }
    return nodes;
  }

  NodeId help_for(const Need& need) {
    const Helpers& helpers = need.helpers;
    if (can_proceed(need)) return always_;
    if (helpers.rank >= 0) return helpers.rank;
    const CommunicatorNodes& nodes = nodes_of(*helpers.progress);
    return helpers.needs_all
               ? nodes.first_members[helpers.progress->behind(helpers.sequence).size()]
               : nodes.any_member;
  }

  // Whether a call that has not returned must lack help: MPI has had time for all that the rank
  // has posted, and none of that may keep it busy.
  bool idle_inside(const Wait& wait) const {
    std::vector<Need> posted;
    for (const auto& request : wait.rank->report.live) add_needs(request, posted);
    set_completion_states(snapshot_, *wait.rank, true, posted);
    std::ranges::copy_if(wait.needs, std::back_inserter(posted),
                         [](const Need& need) { return !need.request; });
    double bytes = 0;
    for (const Need& need : posted) {
      if (!need.envelope || need.completion == CompletionState::impossible) continue;
      bytes += static_cast<double>(need.envelope->bytes.value_or(0)) *
               static_cast<double>(need.request ? need.request->count : 1);
    }
    const double required_s =
        std::ranges::any_of(posted, may_move_data) ? longest_delay_s : least_blocked_s;
    return std::ranges::none_of(posted, can_proceed) &&
           blocked_s_[wait.rank->number()] >= required_s + bytes / least_bytes_per_s;
  }

  // Only the latest test of a loop is on record. It may test any other request of its rank too.
  void add_other_requests(const Wait& wait) {
    std::vector<Need> others;
    const auto& live = wait.rank->report.live;
    for (format::Index index = 0; index < live.size(); ++index) {
      if (!std::ranges::binary_search(wait.thread->awaited, index)) add_needs(live[index], others);
    }
    set_completion_states(snapshot_, *wait.rank, true, others);
    for (const Need& need : others) {
      if (need.completion == CompletionState::maybe_done) continue;
      graph_.add_edge(help_for(need), wait.rank->number());
    }
  }

  NodeId release_of(const Wait& wait) {
    const auto& needs = wait.needs;
    const auto impossible = [](const Need& need) {
      return need.completion == CompletionState::impossible;
    };
    const NodeId some_help = graph_.any_of();
    for (const Need& need : needs) graph_.add_edge(help_for(need), some_help);
    if (wait.thread->any_of) {
      const bool one_complete = std::ranges::any_of(wait.thread->awaited, [&](format::Index index) {
        return wait.rank->report.live[index].complete;
      });
      if (needs.empty() || one_complete || !std::ranges::all_of(needs, is_grave)) return always_;
      return std::ranges::all_of(needs, impossible) || idle_inside(wait) ? some_help : always_;
    }
    const NodeId release = graph_.all_of();
    for (const Need& need : needs) {
      if (impossible(need)) graph_.add_edge(help_for(need), release);
    }
    // Which of the others is not complete is not known, but one of them is not.
    if (std::ranges::any_of(needs, is_grave) && idle_inside(wait)) {
      graph_.add_edge(some_help, release);
    }
    return release;
  }

  const JobSnapshot& snapshot_;
  std::vector<double> blocked_s_;
  WaitForGraph graph_;
  NodeId always_ = 0;
  std::unordered_map<const CommunicatorProgress*, CommunicatorNodes> communicators_;
};

}  // namespace

Proof prove_deadlock(const JobSnapshot& snapshot, Polling polling) {
  return Prover(snapshot, polling).prove();
}

}  // namespace mpireq::analyse
