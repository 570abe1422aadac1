#include "report/view/read_suppressions.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cerrno>
#include <cstdio>
#include <memory>
#include <system_error>

#include "report/analyse/words.hpp"
#include "report/symbolize/names.hpp"

namespace mpireq::view {
namespace {

constexpr std::size_t max_bytes = 1 << 20;

void replace_all(std::string& text, std::string_view from, std::string_view to) {
  std::string result;
  std::size_t done = 0;
  for (auto at = text.find(from); at != std::string::npos; at = text.find(from, done)) {
    result.append(text, done, at - done).append(to);
    done = at + from.size();
  }
  text = result.append(text, done);
}

std::string read_text(const std::string& path) {
  const std::unique_ptr<std::FILE, int (*)(std::FILE*)> file(std::fopen(path.c_str(), "rb"),
                                                             std::fclose);
  std::string text(max_bytes + 1, '\0');
  if (file) text.resize(std::fread(text.data(), 1, text.size(), file.get()));
  if (!file || std::ferror(file.get()) != 0) {
    throw std::system_error(errno, std::generic_category(),
                            "cannot read suppressions from " + path);
  }
  if (text.size() > max_bytes) throw std::runtime_error(path + " is over the limit of 1 MiB");
  if (text.find('\0') != std::string::npos) {
    throw std::runtime_error(path + " is UTF-16 or binary; save it as UTF-8");
  }
  replace_all(text, "\xEF\xBB\xBF", "");  // a BOM, also where files were joined
  replace_all(text, "\xC2\xA0", " ");     // a no-break space, as pasted from a web page
  replace_all(text, "\t", " ");
  replace_all(text, "\r\n", "\n");
  replace_all(text, "\r", "\n");
  return text;
}

analyse::Suppression parse(std::string_view line) {
  const auto colon = std::min(line.find(':'), line.size());
  const std::string head = symbolize::lower_case(line.substr(0, colon));
  const auto slash = std::min(head.find('/'), head.size());
  const std::string check(analyse::trim(std::string_view(head).substr(0, slash)));
  const std::string scope(
      analyse::trim(std::string_view(head).substr(std::min(slash + 1, head.size()))));
  const auto pattern = analyse::trim(line.substr(std::min(colon + 1, line.size())));
  if (pattern.empty()) {
    throw std::runtime_error(fmt::format("\"{:.60}\" is not check:pattern", line));
  }
  if (check != "*" && !format::check_named(check)) {
    throw std::runtime_error(fmt::format("there is no check \"{:.60}\"", check));
  }
  if (slash != head.size() && scope != "top" && scope != "fingerprint") {
    throw std::runtime_error(
        fmt::format("a check may be followed by /top or /fingerprint, not by \"/{:.60}\"", scope));
  }
  return {.check = check, .pattern = std::string(pattern), .scope = scope};
}

}  // namespace

std::vector<analyse::Suppression> read_suppressions(const std::string& path) {
  const std::string text = read_text(path);
  std::vector<analyse::Suppression> suppressions;
  for (std::size_t start = 0, number = 1; start < text.size(); ++number) {
    auto line = std::string_view(text).substr(start, text.find('\n', start) - start);
    start += line.size() + 1;
    line = analyse::trim(line.substr(0, line.find(" #")));  // "{lambda#1}" is no comment
    if (line.empty() || line.starts_with('#')) continue;
    try {
      suppressions.push_back(parse(line));
    } catch (const std::runtime_error& error) {
      std::string names;
      for (const auto& check : format::checks) names += fmt::format("{}, ", check.name);
      throw std::runtime_error(fmt::format("{}:{}: {}. The checks are {}or * for all", path, number,
                                           error.what(), names));
    }
  }
  return suppressions;
}

}  // namespace mpireq::view
