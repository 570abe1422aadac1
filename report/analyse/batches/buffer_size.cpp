// buffer-size: finds the messages that went past a receive's memory, from batches.

#include <algorithm>

#include "report/analyse/analyses.hpp"
#include "report/analyse/buffer_findings.hpp"

namespace mpireq::analyse {
namespace {

using format::Batch;
using format::Channel;

bool accepts(const Rank& receiver, const Channel& receives, const Rank& sender,
             const Channel& sends) {
  return receives.receives && !sends.receives && !receives.partitioned && !sends.partitioned &&
         sends.peer == receiver.number() && sends.communicator_id == receives.communicator_id &&
         (receives.peer == format::any || receives.peer == sender.number()) &&
         (receives.tag == format::any || receives.tag == sends.tag);
}

// The messages that the receives of one site may have taken.
struct Candidates {
  std::uint64_t longest = 0;
  bool some_fit = false;
  bool other_site_competes = false;

  void add(const Rank& rank, const format::Buffer& buffer, const Rank& sender,
           const Channel& sends) {
    bool by_this_site = false;
    bool by_another = false;
    for (const Channel& receives : rank.report.messages->channels) {
      if (!accepts(rank, receives, sender, sends)) continue;
      for (const Batch& batch : receives.batches) {
        if (batch.count <= batch.doubtful) continue;
        (batch.site == buffer.site ? by_this_site : by_another) = true;
      }
    }
    if (!by_this_site) return;
    other_site_competes |= by_another;
    for (const Batch& batch : sends.batches) {
      some_fit |= batch.bytes <= buffer.bytes;
      if (batch.doubtful == 0) longest = std::max({longest, batch.bytes, batch.most_bytes});
    }
  }
};

void check_receive(Job& job, const Rank& rank, const format::Buffer& buffer) {
  Finding* finding = size_warning(job, rank, buffer);
  if (!finding) return;
  Candidates candidates;
  for (const Rank& sender : job.ranks) {
    const auto may_take_from = [&](const Channel& channel) {
      return channel.receives && (channel.peer == format::any || channel.peer == sender.number());
    };
    if (!sender.report.messages ||
        std::ranges::none_of(rank.report.messages->channels, may_take_from)) {
      continue;
    }
    for (const Channel& sends : sender.report.messages->channels) {
      if (!sends.receives && sends.peer == rank.number())
        candidates.add(rank, buffer, sender, sends);
    }
  }
  if (candidates.longest <= buffer.bytes || (candidates.some_fit && candidates.other_site_competes))
    return;
  prove_overrun(*finding, rank, candidates.longest);
}

void check_receives(Job& job) {
  for (const Rank& rank : job.ranks) {
    if (!rank.report.messages) continue;
    for (const format::Buffer& buffer : rank.report.buffers) check_receive(job, rank, buffer);
  }
}

const RegisteredCheck buffer_size_check("buffer-size"_check, check_receives);

}  // namespace
}  // namespace mpireq::analyse
