// The symbols that --collect keeps in a run's folder, so that it needs no binary or source.
#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <utility>
#include <vector>

#include "report/symbolize/location.hpp"
#include "report/symbolize/variable.hpp"

namespace mpireq::symbolize {

// A module's identity and a return address, or a script's identity and a line.
using Address = std::pair<std::string, std::uint64_t>;

struct SavedSymbols {
  std::map<Address, std::vector<Location>> frames;
  std::map<Address, Variable> variables;  // the identity also tells the place within a frame
};

// Throws std::runtime_error with the cause.
SavedSymbols read_symbols(const std::string& path);

std::string to_json(const SavedSymbols& symbols);

}  // namespace mpireq::symbolize
