// Turns the frames of reports into locations, looking each up once. For one thread at a time.
#pragma once

#include <functional>
#include <map>
#include <memory>
#include <string>
#include <tuple>
#include <unordered_map>
#include <vector>

#include "report/format/schema/rank.hpp"
#include "report/symbolize/binary.hpp"
#include "report/symbolize/location.hpp"
#include "report/symbolize/saved.hpp"
#include "report/symbolize/sources.hpp"

namespace mpireq::symbolize {

class Symbolizer {
 public:
  // Saved lines date from the run, so they come before what is on this machine now.
  void restore(SavedSymbols symbols) {
    saved_.frames.merge(symbols.frames);
    saved_.variables.merge(symbols.variables);
  }

  // Called at most once, when a file of the run is no longer here. It may restore() more.
  std::function<void()> on_missing_file;

  // All that has been found out so far, for restore().
  const SavedSymbols& learnt() const { return learnt_; }

  // The stack of each of the report's sites, from the caller of MPI, and then of each of its
  // threads. Inlined calls are expanded.
  std::vector<Stack> stacks(const format::RankReport& report);

  // The static or local variable in which one of the report's buffers starts.
  Variable variable(const format::RankReport& report, const format::Buffer& buffer);

 private:
  struct Module {
    std::string identity;
    format::Module recorded;
    std::unique_ptr<Binary> binary;  // opened when it is first needed
    std::unordered_map<std::uint64_t, Stack> frames;
  };
  using Key = std::tuple<std::string, std::string, std::uint64_t, std::string, std::uint64_t, bool,
                         std::string>;

  Module& module_of(const format::Module& recorded);
  std::vector<Location> look_up(Module& module, std::uint64_t offset);
  const Stack& machine_frame(Module& module, std::uint64_t offset);
  const Stack& script_frame(const format::Frame& frame, const format::RankReport& report);
  Stack intern(const std::vector<Location>& locations);

  std::map<std::string, Module> modules_;
  std::map<Address, Stack> script_frames_;
  std::map<Key, Location> locations_;
  Sources sources_;
  SavedSymbols saved_;
  SavedSymbols learnt_;
};

}  // namespace mpireq::symbolize
