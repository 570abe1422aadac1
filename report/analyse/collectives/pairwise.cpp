// Collectives whose blocks may differ for each pair of members. A rank keeps only its first few
// counts. For the rest, its balance tells whether all match, and can name one pair that does not.
#include <fmt/format.h>

#include <algorithm>
#include <unordered_map>

#include "report/analyse/collectives/disagreement.hpp"
#include "report/analyse/collectives/modular.hpp"
#include "report/analyse/words.hpp"

namespace mpireq::analyse::collectives {
namespace {

struct Pair {
  const MemberCall *sender, *receiver;
};

bool has_neighbours(const MemberCall& call) {
  return call.routine->action >= format::Action::neighbor_allgather;
}

// The count of the block that is for `peer`, if that is known.
std::optional<std::uint64_t> count_for(const std::optional<format::CollectiveData>& data,
                                       const MemberCall& peer) {
  if (!data || data->matches & state::matches::anything) return std::nullopt;
  if (data->blocks == 0) return data->count;
  const auto index = static_cast<std::size_t>(peer.position / 2);
  if (has_neighbours(peer) || index >= data->counts.size() || data->counts[index] < 0) {
    return std::nullopt;
  }
  return data->counts[index];
}

bool sizes_differ(const Pair& pair) {
  const auto& [sender, receiver] = pair;
  if (sender->arguments->across && sender->position % 2 == receiver->position % 2) return false;
  const auto sent = count_for(sender->arguments->send, *receiver);
  const auto expected = count_for(receiver->arguments->receive, *sender);
  return sent && expected &&
         bytes_of(*sender->arguments->send, *sent) !=
             bytes_of(*receiver->arguments->receive, *expected);
}

// Among the pairs that have the root, or one of the first few members, at one end.
std::vector<Pair> pairs_that_differ(MemberCalls calls) {
  std::vector<Pair> found;
  if (has_neighbours(calls[0])) return found;
  constexpr std::size_t kept = std::tuple_size_v<decltype(state::CollectiveData::counts)>;
  const auto is_hub = [](const MemberCall& call) {
    const auto& root = call.arguments->root;
    return root ? root == call.position : static_cast<std::size_t>(call.position / 2) < kept;
  };
  std::size_t hubs = 0;
  for (const MemberCall& hub : calls) {
    if (!is_hub(hub) || ++hubs > 2 * kept) continue;
    for (const MemberCall& other : calls) {
      if (sizes_differ({&hub, &other})) found.push_back({&hub, &other});
      if (!is_hub(other) && sizes_differ({&other, &hub})) found.push_back({&other, &hub});
    }
  }
  return found;
}

// If one pair alone differs, the balance is its weight times the excess.
std::optional<Pair> pair_behind(MemberCalls calls, std::uint64_t balance, std::uint64_t excess) {
  if (excess == 0) return std::nullopt;
  std::unordered_map<std::uint64_t, const MemberCall*> receivers;
  for (const MemberCall& call : calls) {
    receivers[state::receiver_weight(call.position) * excess] = &call;
  }
  for (const MemberCall& call : calls) {
    const auto found = receivers.find(balance * inverse_of(state::sender_weight(call.position)));
    if (found != receivers.end()) return Pair{&call, found->second};
  }
  return std::nullopt;
}

// `excess` is in bytes, for an end whose count is not known.
std::vector<Party> parties_to(const Pair& pair, std::uint64_t excess, bool blame_sender) {
  const auto& [sender, receiver] = pair;
  const auto& [send, receive] = std::tie(sender->arguments->send, receiver->arguments->receive);
  auto sent = count_for(send, *receiver);
  auto expected = count_for(receive, *sender);
  const auto amount = [](const auto& data, std::optional<std::uint64_t> count, std::uint64_t more) {
    if (count) return describe_data(*data, *count);
    return more <= INT64_MAX ? with_commas(more) + " B more" : with_commas(0 - more) + " B less";
  };
  // A neighbourhood's one count is for each edge, and the pair may have none or several.
  if (has_neighbours(*sender) && sent && expected &&
      bytes_of(*send, *sent) - bytes_of(*receive, *expected) != excess) {
    sent = expected = std::nullopt;
  }
  std::vector<Party> parties{
      {{receiver->rank->number()},
       receiver->site,
       fmt::format("expects {} from rank {}", amount(receive, expected, 0 - excess),
                   sender->rank->number())},
      {{sender->rank->number()},
       sender->site,
       fmt::format("sends {} to rank {}", amount(send, sent, excess), receiver->rank->number())}};
  if (blame_sender) std::swap(parties[0], parties[1]);
  return parties;
}

// The end that is in more of the pairs; between equals, the one that is not the root.
bool is_senders_fault(const std::vector<Pair>& pairs) {
  const auto [sender, receiver] = pairs.front();
  const auto as_sender = std::ranges::count(pairs, sender, &Pair::sender);
  const auto as_receiver = std::ranges::count(pairs, receiver, &Pair::receiver);
  return as_sender != as_receiver ? as_sender > as_receiver
                                  : receiver->arguments->root == receiver->position;
}

}  // namespace

std::vector<Party> parties_by_totals(MemberCalls calls, bool with_counts) {
  std::vector<Claim> claims;
  for (const MemberCall& call : calls) {
    std::vector<std::string> parts;
    std::string types;
    const auto add = [&](const char* verb, const std::optional<format::CollectiveData>& data) {
      if (!data || (!with_counts && data->count == 0)) return;
      const std::string& named = data->basic_type.empty() ? data->datatype : data->basic_type;
      const std::string type = named.empty() ? "mixed types" : named;
      const char* scope = data->blocks > 0 ? " in all" : "";
      parts.push_back(verb + (with_counts ? describe_data(*data, data->count) + scope : type));
      if (types != type) types += type;
    };
    add("sends ", call.arguments->send);
    add("receives ", call.arguments->receive);
    const std::string values = fmt::format("{}", fmt::join(parts, " and "));
    if (!parts.empty()) claims.push_back({&call, with_counts ? values : types, values});
  }
  return parties_of(claims);
}

std::optional<Disagreement> compare_blocks(MemberCalls calls, std::int64_t members) {
  if (const auto pairs = pairs_that_differ(calls); !pairs.empty()) {
    return data_disagreement(true, false, parties_to(pairs.front(), 0, is_senders_fault(pairs)));
  }
  std::uint64_t balance = 0, size_balance = 0, excess = 0, matches = 0;
  for (const MemberCall& call : calls) {
    const format::CollectiveArguments& arguments = *call.arguments;
    balance += arguments.balance;
    size_balance += arguments.size_balance;
    excess += arguments.excess;
    if (arguments.send) matches |= arguments.send->matches;
    if (arguments.receive) matches |= arguments.receive->matches;
  }
  if (std::ssize(calls) != members || balance == 0 || matches & state::matches::anything) {
    return std::nullopt;
  }
  const auto pair = pair_behind(calls, size_balance, excess);
  auto parties = pair ? parties_to(*pair, excess, is_senders_fault({*pair}))
                      : parties_by_totals(calls, size_balance != 0);
  if (parties.empty()) return std::nullopt;
  return data_disagreement(size_balance != 0, matches != 0, std::move(parties));
}

}  // namespace mpireq::analyse::collectives
