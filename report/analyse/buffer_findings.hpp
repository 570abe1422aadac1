// buffer-size and buffer-type: compares a rank's buffers with the blocks and variables they lay in.
#pragma once

#include "report/format/schema/rank.hpp"
#include "report/symbolize/symbolizer.hpp"

namespace mpireq::analyse {

// Adds to the report's findings. Of its buffers, it leaves those of receives that have a warning,
// with `bytes` cut down to the room that there is.
void add_buffer_findings(format::RankReport& report, symbolize::Symbolizer& symbolizer);

}  // namespace mpireq::analyse
