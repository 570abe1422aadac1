#include "report/view/read_baseline.hpp"

#include "report/json/reader.hpp"
#include "report/render/formats.hpp"

namespace mpireq::view {
namespace {

using Frames = std::vector<symbolize::Location>;

// Fingerprints are not read: the stacks tell more, and the first reports had none.
struct BaselineFinding {
  MPIREQ_RECORD;
  MPIREQ_FIELD(std::string, check, required);
  MPIREQ_FIELD(std::string, severity, required);
  MPIREQ_FIELD(std::string, routine, required);
  MPIREQ_FIELD(Frames, stack, required);
  MPIREQ_FIELD(std::vector<Frames>, other_stacks);
};

struct BaselineReport {
  MPIREQ_RECORD;
  MPIREQ_FIELD(std::vector<BaselineFinding>, findings, required);
};

BaselineReport read_merged_report(const std::string& path) {
  const json::Element root = json::parse_file(path);
  std::int64_t version = 0;
  if (root["format"].get(version) != simdjson::SUCCESS || !root["jobs"].is_array()) {
    throw std::runtime_error("it is not a report from mpireq-view --format json");
  }
  if (version > render::merged_format) {
    throw std::runtime_error(fmt::format("it has the newer format {}: upgrade mpireq", version));
  }
  return json::read<BaselineReport>(root);
}

}  // namespace

analyse::FindingSet read_baseline(const std::string& path) try {
  analyse::FindingSet baseline;
  for (BaselineFinding& finding : read_merged_report(path).findings) {
    finding.other_stacks.push_back(std::move(finding.stack));
    for (const Frames& frames : finding.other_stacks) {
      symbolize::Stack stack;
      for (const auto& frame : frames) stack.push_back(&frame);
      baseline.add(
          analyse::identify_finding(finding.check, finding.routine, stack),
          finding.severity == "error" ? format::Severity::error : format::Severity::warning);
    }
  }
  return baseline;
} catch (const std::runtime_error& error) {
  throw std::runtime_error(fmt::format("cannot read the baseline {}: {}", path, error.what()));
}

}  // namespace mpireq::view
