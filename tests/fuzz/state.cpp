// Fuzzes the reader of state files.
#include <stdexcept>

#include "report/format/read_state.hpp"
#include "report/load/validate.hpp"
#include "tests/fuzz/support.hpp"

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  using namespace mpireq;
  format::RankReport report;
  try {
    const bool alive = size % 2 == 0;
    report = format::read_state(std::as_bytes(std::span(data, size)), alive);
    load::validate(report);
  } catch (const std::runtime_error&) {
    return 0;
  }
  fuzz::view({data, size}, std::move(report));
  return 0;
}
