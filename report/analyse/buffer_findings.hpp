// buffer-size and buffer-type: compares a rank's buffers with the blocks and variables they lay in.
#pragma once

#include "report/analyse/run.hpp"
#include "report/symbolize/symbolizer.hpp"

namespace mpireq::analyse {

// Adds to the report's findings. Of its buffers, it leaves those of receives that have a warning,
// with `bytes` cut down to the room that there is.
void add_buffer_findings(format::RankReport& report, symbolize::Symbolizer& symbolizer);

// The buffer-size finding of a receive that has more room than its memory, if it is only a warning.
Finding* size_warning(Job& job, const Rank& rank, const format::Buffer& buffer);
// Makes it an error, as a message went past the end.
void prove_overrun(Finding& finding, const Rank& rank, std::uint64_t message_bytes);

}  // namespace mpireq::analyse
