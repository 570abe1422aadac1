#include "tests/fuzz/support.hpp"

#include <sys/mman.h>
#include <unistd.h>

#include <cstdio>
#include <cstdlib>

#include "report/analyse/analyses.hpp"
#include "report/analyse/fingerprints.hpp"
#include "report/analyse/run_merger.hpp"
#include "report/analyse/suite.hpp"
#include "report/analyse/suppressions.hpp"
#include "report/format/write_report.hpp"
#include "report/render/formats.hpp"

namespace mpireq::fuzz {
namespace {

constexpr std::int64_t small_job = 4;
constexpr std::int64_t largest_job = 1000;  // a larger one has no new paths, and is slow

// An input must not make the viewer open this machine's files. No path leads through a device.
void hide_files(format::RankReport& report) {
  for (auto& module : report.modules) {
    module.path.insert(0, "/dev/null/");
    module.path_bytes.clear();
    module.build_id.clear();
  }
  for (auto& frame : report.frames) {
    if (!frame.file.empty()) frame.file.insert(0, "/dev/null/");
  }
}

}  // namespace

std::string file_with(std::span<const std::uint8_t> bytes) {
  static const int file = memfd_create("input", 0);
  if (ftruncate(file, 0) != 0 || pwrite(file, bytes.data(), bytes.size(), 0) != std::ssize(bytes)) {
    std::abort();
  }
  return "/proc/self/fd/" + std::to_string(file);
}

void view(std::span<const std::uint8_t> input, format::RankReport report,
          std::vector<analyse::Suppression> suppressions) {
  accepted = true;
  const auto formats = render::formats();
  const std::string_view bytes(reinterpret_cast<const char*>(input.data()), input.size());
  const std::size_t turn = std::hash<std::string_view>()(bytes) % (4 * formats.size());
  if (report.size > largest_job || (!replaying && turn >= 2 * formats.size())) return;
  if (replaying || turn == formats.size()) format::to_json(report);  // as --collect does
  hide_files(report);
  symbolize::Symbolizer symbolizer;
  analyse::RunMerger merger(symbolizer, report.run, {});
  for (std::int64_t rank = 0; report.size <= small_job && rank < report.size; ++rank) {
    if (rank == report.rank) continue;
    format::RankReport copy = report;
    copy.rank = rank;
    merger.add(copy);
  }
  merger.add(report);
  analyse::Run run = std::move(merger).finish();
  analyse::analyse(run);
  analyse::add_fingerprints(run);
  analyse::suppress(run, std::move(suppressions));
  analyse::list_tests(run);

  static std::FILE* const nowhere = std::fopen("/dev/null", "w");
  for (std::size_t index = 0; index < formats.size(); ++index) {
    if (formats[index].is_folder) continue;
    if (replaying || index == turn) formats[index].write(run, {.details = true}, nowhere);
  }
  render::write_suppressions(run, nowhere);
}

}  // namespace mpireq::fuzz
