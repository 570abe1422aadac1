// Fuzzes the reader of suppressions, and the matching of its patterns.
#include <stdexcept>

#include "report/view/read_suppressions.hpp"
#include "tests/fuzz/support.hpp"

namespace mpireq::fuzz {
namespace {

format::RankReport report_with_leak() {
  format::RankReport report{
      .run = "run",
      .job = "job",
      .end = "finalized",
      .findings = {{.check = "leak", .severity = "error", .count = 1, .related = {{"other", 0}}}},
      .frames = {{.function = "Grid<double>::exchange(int)", .file = "src/halo.cpp", .line = 42},
                 {.function = "main", .file = "src/main.cpp", .line = 7}},
  };
  auto& site = report.sites.emplace_back();
  site.routine = "MPI_Isend";
  site.stack = {0, 1};
  return report;
}

}  // namespace
}  // namespace mpireq::fuzz

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  using namespace mpireq;
  std::vector<analyse::Suppression> suppressions;
  try {
    suppressions = view::read_suppressions(fuzz::file_with({data, size}));
  } catch (const std::runtime_error&) {
    return 0;
  }
  fuzz::view({data, size}, fuzz::report_with_leak(), std::move(suppressions));
  return 0;
}
