// What the fuzzers share. A reader may refuse its input with std::runtime_error; any other
// exception, and any exception after the reader has accepted the input, is a fault.
#pragma once

#include <cstdint>
#include <span>
#include <string>

#include "report/analyse/run.hpp"
#include "report/format/schema/rank.hpp"

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size);

namespace mpireq::fuzz {

// The path of a file in memory that holds these bytes until the next call.
std::string file_with(std::span<const std::uint8_t> bytes);

inline bool replaying = false;
inline bool accepted = false;  // the input got past the reader

// Takes a valid report through the merge, the analyses, the suppressions and the output formats.
// In a small job it stands for each rank, so that the analyses across ranks have work.
// All that costs far more than reading, so unless replaying, a hash of the input says how much of
// it is done.
void view(std::span<const std::uint8_t> input, format::RankReport report,
          std::vector<analyse::Suppression> suppressions = {});
// The same for all ranks of a job, which are always analysed.
void view(std::span<const std::uint8_t> input, std::vector<format::RankReport> reports,
          std::vector<analyse::Suppression> suppressions = {});

}  // namespace mpireq::fuzz
