// The messages and locations of SARIF.
#pragma once

#include <filesystem>
#include <map>
#include <string>
#include <string_view>

#include "report/format/json_writer.hpp"
#include "report/symbolize/location.hpp"

namespace mpireq::render::sarif {

// A member that is a message. No text becomes a link or a placeholder.
void write_message(json::Writer& out, std::string_view key, std::string_view text);

class Locations {
 public:
  // An empty root leaves every path absolute.
  Locations(json::Writer& out, std::filesystem::path root) : out_(out), root_(std::move(root)) {}

  void write_root();  // as a member of the run

  // The members of a location.
  void write(const symbolize::Location& frame);
  // The same for a whole stack: the user's innermost line below the root, if there is one.
  // GitHub refuses a result with no file, so `program` stands in for an empty stack.
  void write(const symbolize::Stack& stack, const std::string& program);

 private:
  // From the root if it lies there, and else absolute.
  const std::filesystem::path& path_of(const symbolize::Location& frame);

  json::Writer& out_;
  std::filesystem::path root_;
  std::map<std::string, std::filesystem::path> paths_;
};

}  // namespace mpireq::render::sarif
