// Fuzzes the reader of reports.
#include <stdexcept>

#include "report/load/read_all.hpp"
#include "tests/fuzz/support.hpp"

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  using namespace mpireq;
  format::RankReport report;
  try {
    report = load::read_rank({fuzz::file_with({data, size})});
  } catch (const std::runtime_error&) {
    return 0;
  }
  fuzz::view({data, size}, std::move(report));
  return 0;
}
