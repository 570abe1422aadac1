#include "report/analyse/batches/unmatched_batch.hpp"

#include <map>
#include <tuple>

#include "report/analyse/batches/assignment.hpp"

namespace mpireq::analyse::matching {
namespace {

constexpr std::size_t most_looked_at = 64;  // for rivals, and for doubts

// Joins the batches that only their order kept apart.
std::vector<UnmatchedBatch> joined(const std::vector<UnmatchedBatch>& unmatched_batches) {
  std::vector<UnmatchedBatch> result;
  std::map<std::tuple<const format::Channel*, std::optional<SiteId>, const format::Signature*,
                      std::uint64_t, bool>,
           std::size_t>
      places;
  for (const UnmatchedBatch& unmatched : unmatched_batches) {
    const bool mixed = unmatched.signature && unmatched.signature->stretches.size() > 1;
    const auto [place, is_new] =
        places.try_emplace({unmatched.channel, unmatched.site, unmatched.signature,
                            mixed ? unmatched.bytes : 0, unmatched.doubtful > 0},
                           result.size());
    if (is_new) {
      result.push_back(unmatched);
      continue;
    }
    UnmatchedBatch& batch = result[place->second];
    batch.count += unmatched.count;
    batch.bytes_vary |= unmatched.bytes_vary || unmatched.bytes != batch.bytes;
    batch.bytes = std::min(batch.bytes, unmatched.bytes);
  }
  return result;
}

class TotalsCheck {
 public:
  TotalsCheck(std::vector<UnmatchedBatch> sends, std::vector<UnmatchedBatch> receives,
              MatchFindings& findings)
      : sends_(std::move(sends)), receives_(std::move(receives)), findings_(findings) {
    // The last to be placed takes the blame, so let that be one that is known to be at fault.
    std::stable_partition(sends_.begin(), sends_.end(),
                          [&](const UnmatchedBatch& send) { return !findings.has_mismatch(send); });
    for (const UnmatchedBatch& receive : receives_) {
      by_envelope_[{receive.channel->peer, receive.channel->tag}].push_back(best_.receives.size());
      best_.receives.push_back({receive.count});
    }
    for (const UnmatchedBatch& send : sends_) {
      auto& fitting = best_.sends.emplace_back(Assignment::Send{send.count}).receives;
      for (const std::int64_t source : {send.rank->number(), format::any}) {
        for (const std::int64_t tag : {send.channel->tag, format::any}) {
          const auto found = by_envelope_.find({source, tag});
          if (found != by_envelope_.end()) fitting.push_back(&found->second);
        }
      }
    }
  }

  bool run() {
    if (!best_.place_all([&](auto send, auto receive) { return agree(send, receive); }) ||
        !best_.place_all([&](auto send, auto receive) { return nearly_agree(send, receive); }) ||
        !best_.place_all(
            [&](auto send, auto receive) { return !doubtful(receive) || agree(send, receive); })) {
      return false;
    }
    for (std::size_t receive = 0; receive < receives_.size(); ++receive) {
      for (const auto& [send, count] : best_.receives[receive].taken) {
        if (agree(send, receive)) continue;
        findings_.paired(sends_[send], receives_[receive], count, candidates(send, receive));
      }
    }
    bool certain = true;
    for (std::size_t send = 0; send < sends_.size(); ++send) {
      const std::uint64_t left = best_.sends[send].left;
      const UnmatchedBatch* unless = nullptr;
      for (const std::size_t receive : some_fitting(send)) {
        if (agree(send, receive)) continue;
        if (doubtful(receive)) unless = &receives_[receive];
        certain &= findings_.has_mismatch(sends_[send]);
      }
      if (left > 0) findings_.never_received(sends_[send], left, candidates(send, {}), unless);
    }
    return certain;
  }

 private:
  bool doubtful(std::size_t receive) const { return receives_[receive].doubtful > 0; }
  bool agree(std::size_t send, std::size_t receive) const {
    return !difference(sends_[send], receives_[receive]);
  }

  bool nearly_agree(std::size_t send, std::size_t receive) const {
    const auto found = difference(sends_[send], receives_[receive]);
    return !found || (found->harmless && !doubtful(receive));
  }

  Assignment::Numbers some_fitting(std::size_t send) const {
    Assignment::Numbers some;
    for (const auto* fitting : best_.sends[send].receives) {
      const auto count = std::min(fitting->size(), most_looked_at);
      some.insert(some.end(), fitting->begin(), fitting->begin() + std::ptrdiff_t(count));
    }
    return some;
  }

  // Those that could change places with `send`, or with the receive that it was wrongly taken by.
  MatchFindings::Candidates candidates(std::size_t send,
                                       std::optional<std::size_t> matching_receive) const {
    MatchFindings::Candidates found;
    for (const std::size_t receive : some_fitting(send)) {
      if (matching_receive && !agree(send, receive)) found.push_back(&receives_[receive]);
      std::size_t looked_at = 0;
      for (const auto& [other, count] : best_.receives[receive].taken) {
        if (++looked_at > most_looked_at) break;
        if (!matching_receive || !agree(other, *matching_receive)) found.push_back(&sends_[other]);
      }
    }
    return found;
  }

  std::vector<UnmatchedBatch> sends_;
  std::vector<UnmatchedBatch> receives_;
  MatchFindings& findings_;
  std::map<std::pair<std::int64_t, std::int64_t>, Assignment::Numbers> by_envelope_;
  Assignment best_;
};

}  // namespace

bool check_by_totals(const std::vector<UnmatchedBatch>& sends,
                     const std::vector<UnmatchedBatch>& receives, MatchFindings& findings) {
  return sends.empty() || TotalsCheck(joined(sends), joined(receives), findings).run();
}

}  // namespace mpireq::analyse::matching
