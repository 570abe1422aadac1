// buffer-size: a receive's warning becomes an error if a message went past the end of its memory.
#include <map>

#include "report/analyse/buffer_findings.hpp"
#include "report/analyse/replay/events.hpp"

namespace mpireq::analyse {
namespace {

class ReceivedSizes : public replay::Consumer {
 public:
  explicit ReceivedSizes(Job& job) : job_(job) {
    for (const Rank& rank : job.ranks) {
      for (const format::Buffer& buffer : rank.report.buffers) {
        if (size_warning(job, rank, buffer)) longest_[{rank.number(), rank.sites[buffer.site]}] = 0;
      }
    }
  }

  void typed(const replay::Message& message) override {
    const auto known = longest_.find({message.destination, message.receive.site});
    if (known == longest_.end() || !message.is_certain) return;
    known->second = std::max(known->second, message.send.bytes);
  }

  void finish() override {
    for (const Rank& rank : job_.ranks) {
      for (const format::Buffer& buffer : rank.report.buffers) {
        const std::uint64_t bytes = longest_[{rank.number(), rank.sites[buffer.site]}];
        Finding* finding = bytes > buffer.bytes ? size_warning(job_, rank, buffer) : nullptr;
        if (finding) prove_overrun(*finding, rank, bytes);
      }
    }
  }

 private:
  Job& job_;
  std::map<std::pair<std::int64_t, SiteId>, std::uint64_t> longest_;
};

const replay::RegisteredConsumer received_sizes("buffer-size"_check,
                                                [](Job& job, auto& /*setting*/) -> replay::Made {
                                                  if (!job.has_finding("buffer-size"_check))
                                                    return nullptr;
                                                  return std::make_unique<ReceivedSizes>(job);
                                                });

}  // namespace
}  // namespace mpireq::analyse
