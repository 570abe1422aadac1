#include "report/render/sarif_locations.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cctype>

#include "report/symbolize/frames.hpp"

namespace mpireq::render::sarif {
namespace {

constexpr std::string_view root_id = "%SRCROOT%";

std::string uri_of(const std::filesystem::path& path) {
  std::string uri = path.is_absolute() ? "file://" : "";
  for (const unsigned char byte : path.native()) {
    const bool is_plain =
        std::isalnum(byte) != 0 || std::string_view("/-._~").find(char(byte)) != std::string::npos;
    uri += is_plain ? std::string(1, char(byte)) : fmt::format("%{:02X}", byte);
  }
  return uri;
}

void write_region(json::Writer& out, const symbolize::Location& frame) {
  const std::uint64_t line = std::max<std::uint64_t>(frame.line, 1);
  out("startLine", line);
  out("endLine", line);
  const auto indent = frame.source.find_first_not_of(" \t");
  if (indent == std::string::npos) return;
  const auto starts_letter = [](unsigned char byte) { return (byte & 0xc0) != 0x80; };
  out("startColumn", indent + 1);
  out("endColumn", std::ranges::count_if(frame.source, starts_letter) + 1);
}

}  // namespace

void write_message(json::Writer& out, std::string_view key, std::string_view text) {
  std::string escaped;
  for (const char letter : text) {
    if (letter == '{' || letter == '}') escaped += letter;
    if (letter == '[' || letter == ']' || letter == '\\') escaped += '\\';
    escaped += letter;
  }
  out.key(key).object([&] { out("text", escaped); });
}

const std::filesystem::path& Locations::path_of(const symbolize::Location& frame) {
  std::string full = frame.line != 0 ? frame.path : frame.module_path;
  if (full.empty()) full = "unknown";
  const auto [entry, is_new] = paths_.try_emplace(full, full);
  std::filesystem::path& path = entry->second;
  if (!is_new || root_.empty() || path.is_relative()) return path;
  // The build, or the root, may have been reached through a link.
  std::error_code error;
  for (const auto& form : {path.lexically_normal(), weakly_canonical(path, error)}) {
    const auto relative = form.lexically_relative(root_);
    if (!relative.empty() && *relative.begin() != "..") return path = relative;
  }
  return path;
}

void Locations::write_root() {
  if (root_.empty()) return;
  out_.key("originalUriBaseIds").object([&] {
    out_.key(root_id).object([&] { out_("uri", uri_of(root_ / "")); });
  });
}

void Locations::write(const symbolize::Location& frame) {
  const std::filesystem::path& path = path_of(frame);
  out_.key("physicalLocation").object([&] {
    out_.key("artifactLocation").object([&] {
      out_("uri", uri_of(path));
      // A system library's debug information has relative paths too, into its own sources.
      const bool is_foreign = path == frame.path && !symbolize::has_user_frame({&frame});
      if (path.is_relative() && !is_foreign) out_("uriBaseId", root_id);
    });
    out_.key("region").object([&] { write_region(out_, frame); });
  });
  if (frame.function.empty()) return;
  out_.objects("logicalLocations", std::array{&frame}, [&](const auto* one) {
    out_("fullyQualifiedName", one->function);
    out_("kind", "function");
  });
}

void Locations::write(const symbolize::Stack& stack, const std::string& program) {
  if (stack.empty()) return write(symbolize::Location{.module_path = program});
  const auto own = std::ranges::find_if(stack, [&](const symbolize::Location* frame) {
    return symbolize::has_user_frame({frame}) && path_of(*frame).is_relative();
  });
  write(own != stack.end() ? **own : *stack[symbolize::user_frame(stack)]);
}

}  // namespace mpireq::render::sarif
