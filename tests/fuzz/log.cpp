// Fuzzes the reader of event logs, and the replay. The reports are those of a stored run. An input
// has a byte whose lowest bit says whether the logs are timed, and then each rank's log, with a
// separator between them.
#include <fmt/format.h>

#include <filesystem>
#include <set>

#include "report/load/read_all.hpp"
#include "tests/fuzz/support.hpp"

namespace {

std::vector<mpireq::format::RankReport> stored_reports() {
  const std::set<std::filesystem::path> paths(std::filesystem::directory_iterator(STORED_RUN), {});
  std::vector<mpireq::format::RankReport> reports;
  for (const auto& path : paths) {
    if (path.extension() == ".json") reports.push_back(mpireq::load::read_rank({path}));
  }
  return reports;
}

}  // namespace

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  constexpr std::string_view separator = "NEXT";
  static const auto stored = stored_reports();
  if (size == 0) return 0;
  auto reports = stored;
  std::string_view rest(reinterpret_cast<const char*>(data) + 1, size - 1);
  for (auto& report : reports) {
    const std::string_view log = rest.substr(0, rest.find(separator));
    rest.remove_prefix(std::min(log.size() + separator.size(), rest.size()));
    report.events->timed = data[0] % 2 != 0;
    report.events->bytes = log.size();
    for (const char byte : log) report.events->tail += fmt::format("{:02x}", std::uint8_t(byte));
  }
  mpireq::fuzz::view({data, size}, std::move(reports));
  return 0;
}
