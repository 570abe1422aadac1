// Reads a rank's state, from its file or from its own memory, into a report.
#pragma once

#include <cstddef>
#include <span>
#include <string>
#include <vector>

#include "report/format/schema/rank.hpp"

namespace mpireq::format {

// The state may be cut short, or be changing: what cannot be read is named in the report's notes.
// `alive` tells a running rank from a dead one. Throws std::runtime_error, with the cause, if this
// is no state, or one of a newer layout.
RankReport read_state(std::span<const std::byte> file, bool alive);

// The same for the segments of a state, wherever they lie.
RankReport read_state(const std::vector<std::span<const std::byte>>& segments, bool alive);

// The same for a file, which it only reads. A rank is alive while it holds its file's lock. If the
// file is a copy of a live state that is on this host, it reads that one instead.
RankReport read_state_file(const std::string& path);

// Only what the header tells.
RankReport read_state_header(const std::string& path);

}  // namespace mpireq::format
