#include "report/analyse/collectives/disagreement.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <tuple>

#include "report/analyse/words.hpp"

namespace mpireq::analyse::collectives {
namespace {

namespace matches = state::matches;
using format::CollectiveData;

// Tells whether the values that it is given differ.
template <class T>
class Variety {
 public:
  void add(const T& value) {
    if (!first_) first_ = value;
    differs_ |= *first_ != value;
  }
  bool differs() const { return differs_; }

 private:
  std::optional<T> first_;
  bool differs_ = false;
};

// `values_of` gives an empty text for a call that has no say.
std::vector<Party> parties_by(MemberCalls calls, const auto& values_of) {
  std::vector<Claim> claims;
  for (const MemberCall& call : calls) {
    const std::string values = values_of(call);
    if (!values.empty()) claims.push_back({&call, values, values});
  }
  return parties_of(claims);
}

std::optional<Disagreement> compare_routines(MemberCalls calls) {
  Variety<std::string_view> names;
  Variety<format::Action> actions;
  Variety<std::uint8_t> kinds;
  Variety<std::uint32_t> traits;
  for (const MemberCall& call : calls) {
    names.add(call.routine->base);
    actions.add(call.routine->action);
    kinds.add(call.routine->kind);
    traits.add(call.routine->traits);
  }
  if (!names.differs()) return std::nullopt;
  Disagreement found{
      .parties = parties_by(calls, [](const MemberCall& call) { return call.routine->base; }),
      .hint = "look for a branch, or a loop count, that differs between the ranks",
      .derails = true};
  if (!actions.differs() && kinds.differs()) {
    found.hint = "blocking, nonblocking and persistent calls never match each other; use one form";
  }
  // Libraries serve MPI_File_write_all and MPI_File_write_at_all with the same code.
  if (!traits.differs() && calls[0].routine->is(state::trait::sends | state::trait::receives)) {
    found.severity = format::Severity::warning;
    found.hint = "call the same routine on all ranks, with a count of 0 on those with no data";
  }
  return found;
}

// On an intercommunicator, the others in the root's group pass MPI_PROC_NULL.
std::optional<Disagreement> compare_roots(MemberCalls calls) {
  const auto root_of = [](const MemberCall& call) {
    return call.arguments->root.value_or(format::proc_null);
  };
  const auto named = std::ranges::find_if(calls, [&](auto& call) { return root_of(call) >= 0; });
  if (named == calls.end()) return std::nullopt;
  const std::int64_t root = root_of(*named);
  const auto meant = [&](const MemberCall& call) {
    const bool stands_by = call.position != root && call.position % 2 == root % 2;
    return root_of(call) < 0 && (stands_by || !call.arguments->across) ? root : root_of(call);
  };
  if (std::ranges::all_of(calls, [&](auto& call) { return meant(call) == root; })) {
    return std::nullopt;
  }
  std::vector<Claim> claims;
  for (const MemberCall& call : calls) {
    std::string passed = std::to_string(root_of(call) / 2);
    if (root_of(call) < 0) passed = "MPI_PROC_NULL";
    if (call.arguments->across && root_of(call) == call.position) passed = "MPI_ROOT";
    claims.push_back({&call, std::to_string(meant(call)), "root = " + passed});
  }
  return Disagreement{
      .topic = "the root",
      .parties = parties_of(claims),
      .hint = named->arguments->across
                  ? "pass MPI_ROOT at the root, MPI_PROC_NULL in its group, its rank in the other"
                  : "pass the same root on all ranks, as a rank in this communicator",
      .derails = true};
}

std::optional<Disagreement> compare_settings(MemberCalls calls) {
  Variety<std::string_view> settings;
  for (const MemberCall& call : calls) {
    if (!call.arguments->setting.empty()) settings.add(call.arguments->setting);
  }
  if (!settings.differs()) return std::nullopt;
  const bool reduces = calls[0].routine->is(state::trait::reduces);
  return Disagreement{
      .topic = reduces ? "the operation" : "the arguments",
      .parties = parties_by(calls, [](const MemberCall& call) { return call.arguments->setting; }),
      .hint =
          reduces ? "pass the same operation on all ranks" : "pass the same values on all ranks"};
}

// Calls visit(call, data, verb) for each side that must have the one signature.
void each_uniform_side(MemberCalls calls, const auto& visit) {
  for (const MemberCall& call : calls) {
    const auto& [send, receive] = std::tie(call.arguments->send, call.arguments->receive);
    const format::Action action = call.routine->action;
    const bool one_buffer = action == format::Action::broadcast || action >= format::Action::reduce;
    if (send && !(send->matches & matches::anything))
      visit(call, *send, one_buffer ? "" : "sends ");
    if (receive && !(receive->matches & matches::anything)) {
      visit(call, *receive, one_buffer ? "" : "receives ");
    }
  }
}

std::optional<Disagreement> compare_uniform_data(MemberCalls calls) {
  Variety<std::uint64_t> signatures;
  Variety<std::uint64_t> typed_signatures;
  Variety<std::pair<std::uint64_t, std::vector<std::uint64_t>>> sizes;
  each_uniform_side(calls, [&](const MemberCall&, const CollectiveData& data, const char*) {
    signatures.add(data.signature);
    if (data.matches == 0) typed_signatures.add(data.signature);
    std::vector<std::uint64_t> blocks;
    for (const auto count : data.counts) blocks.push_back(count < 0 ? 0 : bytes_of(data, count));
    sizes.add({data.bytes, blocks});
  });
  if (!signatures.differs()) return std::nullopt;
  std::vector<Claim> claims;
  each_uniform_side(calls, [&](const MemberCall& call, const CollectiveData& data, auto* verb) {
    std::string values = verb + describe_data(data, data.count);
    if (data.blocks > 0) {
      values += fmt::format(", in counts {{{}{}}}", fmt::join(data.counts, ","),
                            data.blocks > std::ssize(data.counts) ? ",..." : "");
    }
    claims.push_back({&call, std::to_string(data.signature), values});
  });
  return data_disagreement(sizes.differs(), !typed_signatures.differs(), parties_of(claims));
}

}  // namespace

MemberCall::MemberCall(const Job& job, const Rank& caller, std::int64_t its_position,
                       format::Index index)
    : rank(&caller),
      position(its_position),
      arguments(&caller.report.collectives.arguments[index]),
      site(caller.sites[arguments->site]),
      routine(&format::routine_named(job.sites[site].routine)) {}

std::uint64_t bytes_of(const CollectiveData& data, std::uint64_t count) {
  return data.count == 0 ? 0 : data.bytes / data.count * count;
}

std::string describe_data(const CollectiveData& data, std::uint64_t count) {
  if (count == 0) return "0 elements";
  const std::string size = with_commas(bytes_of(data, count)) + " B";
  if (data.blocks > 0 && data.datatype.empty() && data.count == data.bytes) return size;
  return fmt::format("{} x {} ({}{}{})", with_commas(count),
                     data.datatype.empty() ? "a derived datatype" : data.datatype, size,
                     data.basic_type.empty() ? "" : " of ", data.basic_type);
}

Disagreement data_disagreement(bool sizes_differ, bool through_bytes, std::vector<Party> parties) {
  if (sizes_differ) {
    return {"the amount of data", std::move(parties),
            "a receive count is for one rank, and must be exactly what that rank sends"};
  }
  if (through_bytes) {
    return {"the datatype", std::move(parties),
            "MPI_BYTE matches only MPI_BYTE; use the same basic types on all ranks",
            format::Severity::warning};
  }
  return {"the datatype", std::move(parties),
          "use the same basic types on all ranks; an equal size is not enough"};
}

std::vector<Party> parties_of(const std::vector<Claim>& claims) {
  struct Agreeing {
    std::size_t claims = 0;
    bool has_root = false;
    std::int64_t lowest_rank = INT64_MAX;
    std::map<std::pair<SiteId, std::string_view>, RankList> ranks;
  };
  std::map<std::string_view, Agreeing> by_key;
  for (const auto& [call, key, values] : claims) {
    Agreeing& group = by_key[key];
    ++group.claims;
    group.has_root |= call->arguments->root == call->position;
    group.lowest_rank = std::min(group.lowest_rank, call->rank->number());
    add_rank(group.ranks[{call->site, values}], call->rank->number());
  }
  std::vector<const Agreeing*> groups;
  for (const auto& entry : by_key) groups.push_back(&entry.second);
  // Between equals, the root and then the lowest rank are taken to be right.
  std::ranges::stable_sort(groups, {}, [](const Agreeing* group) {
    return std::tuple(group->claims, group->has_root, -group->lowest_rank);
  });
  std::vector<Party> parties;
  for (const Agreeing* group : groups) {
    for (const auto& [said, ranks] : group->ranks) {
      parties.push_back({ranks, said.first, std::string(said.second)});
    }
  }
  return parties;
}

std::optional<Disagreement> compare_shared_arguments(MemberCalls calls) {
  for (const auto compare_one : {compare_routines, compare_roots, compare_settings}) {
    if (auto found = compare_one(calls)) return found;
  }
  return calls[0].arguments->pairwise ? std::nullopt : compare_uniform_data(calls);
}

std::optional<Disagreement> compare(MemberCalls calls, std::int64_t members) {
  if (auto found = compare_shared_arguments(calls)) return found;
  return calls[0].arguments->pairwise ? compare_blocks(calls, members) : std::nullopt;
}

}  // namespace mpireq::analyse::collectives
