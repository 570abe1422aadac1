// Quotes lines of the user's source files.
#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "report/symbolize/location.hpp"

namespace mpireq::symbolize {

struct FileStatus {
  std::uint64_t size;
  std::uint64_t modified_unix_ns;
};

// Nothing for a pipe or a device, which reading could block on.
std::optional<FileStatus> regular_file(const std::string& path);

class Sources {
 public:
  // Sets the location's source, unless its file was written after the code was built from it.
  void quote(Location& location, std::uint64_t built_unix_ns);

  // Whether the statement on a quoted line has that identifier, in either case.
  bool statement_mentions(const Location& location, std::string_view name) const;

 private:
  struct File {
    std::uint64_t modified_unix_ns = 0;
    std::vector<std::string> lines;
  };
  static File read(const std::string& path);

  std::map<std::string, File> files_;
};

}  // namespace mpireq::symbolize
