#include "report/load/read_all.hpp"

#include <unistd.h>

#include "report/format/read_state.hpp"
#include "report/json/reader.hpp"
#include "report/load/validate.hpp"

namespace mpireq::load {
namespace {

format::RankReport read_report(const std::string& path) {
  const json::Element root = json::parse_file(path);
  std::string_view tool;
  std::int64_t version = 0;
  if (root["format"].get(version) != simdjson::SUCCESS) version = 0;
  if (root["tool"].get(tool) != simdjson::SUCCESS || tool != "mpireq" || version < 1) {
    throw std::runtime_error("it is not a rank's report from mpireq");
  }
  if (version > format::report_format) {
    throw std::runtime_error(
        fmt::format("it has the newer format {}, and this viewer reads up to {}: upgrade mpireq",
                    version, format::report_format));
  }
  return json::read<format::RankReport>(root);
}

format::RankReport read_state(const RankFile& file) {
  try {
    return format::read_state_file(file.path);
  } catch (const std::runtime_error&) {
    // The rank may have finalized since the folder was listed.
    if (access(file.report_path.c_str(), F_OK) != 0) throw;
    return read_report(file.report_path);
  }
}

}  // namespace

format::RankReport read_rank(const RankFile& file) {
  auto report = file.is_state() ? read_state(file) : read_report(file.path);
  validate(report);
  return report;
}

}  // namespace mpireq::load
