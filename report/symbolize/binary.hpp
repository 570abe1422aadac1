// A program or library on this machine, if it is still the one that ran.
#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <string_view>
#include <vector>

#include "report/format/schema/sites.hpp"
#include "report/symbolize/location.hpp"
#include "report/symbolize/variable.hpp"

struct Dwfl;
struct Dwfl_Module;

namespace mpireq::symbolize {

class DebugInfo;
class Globals;

// Keeps libdw from asking a debuginfod server. Call it before any thread starts.
void stay_offline();

class Binary {
 public:
  explicit Binary(const format::Module& module);
  ~Binary();

  bool usable() const { return refusal_.empty(); }
  std::uint64_t built_unix_ns() const { return built_unix_ns_; }

  // Innermost first, and never empty. Leaves module, offset and source to the caller.
  std::vector<Location> locate(std::uint64_t return_address);

  Variable global_at(std::uint64_t address);
  // In the frame of the call with that return address. The offsets are those of a format::Buffer.
  Variable local_at(std::uint64_t return_address, std::int64_t offset,
                    std::int64_t frame_pointer_offset,
                    std::function<bool(std::string_view name)> call_mentions);

 private:
  struct Symbol {
    std::uint64_t start;
    std::uint64_t end;
    const char* name;
  };

  std::string_view open(const std::string& path, const format::Module& recorded);
  void read_symbols();
  std::string symbol_at(std::uint64_t address) const;
  std::optional<std::int64_t> frame_size_at(std::uint64_t address) const;

  std::unique_ptr<Dwfl, void (*)(Dwfl*)> session_;
  Dwfl_Module* module_ = nullptr;
  std::string_view refusal_;  // a gap
  std::uint64_t built_unix_ns_ = 0;
  std::vector<Symbol> symbols_;  // by start
  std::vector<Symbol> objects_;
  bool fortran_ = false;
  std::unique_ptr<DebugInfo> debug_info_;
  std::unique_ptr<Globals> globals_;  // once they are needed
  std::uint64_t bias_ = 0;
};

}  // namespace mpireq::symbolize
