#include "interpose/runtime/options.hpp"

#include <fmt/format.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <charconv>
#include <cstdlib>
#include <string_view>

namespace mpireq::runtime {
namespace {

bool parse_switch(std::string_view text, bool& result) {
  const auto is_among = [&](std::initializer_list<std::string_view> words) {
    const auto lower = [](unsigned char letter) { return std::tolower(letter); };
    return std::ranges::any_of(
        words, [&](auto word) { return std::ranges::equal(text, word, {}, lower); });
  };
  const bool on = is_among({"1", "true", "yes", "on"});
  if (!on && !is_among({"0", "false", "no", "off"})) return false;
  result = on;
  return true;
}

template <class Number>
bool parse_number(std::string_view text, Number& result, double least, double most) {
  Number value{};
  const auto [end, error] = std::from_chars(text.begin(), text.end(), value);
  if (error != std::errc{} || end != text.end() || !(value >= least && value <= most)) return false;
  result = value;
  return true;
}

bool parse_size(std::string_view text, std::uint64_t& result) {
  const std::size_t unit = std::string_view("KkMmGg").find(text.back());
  if (unit == std::string_view::npos) return parse_number(text, result, 0, 1e19);
  if (!parse_number(text.substr(0, text.size() - 1), result, 0, 1e9)) return false;
  result <<= 10 * (unit / 2 + 1);
  return true;
}

bool parse_name(std::string_view text, std::string& result) {
  const auto allowed = [](unsigned char letter) {
    return letter < 128 && (std::isalnum(letter) != 0 || letter == '_' || letter == '-');
  };
  if (text.size() > 64 || !std::ranges::all_of(text, allowed)) return false;
  result = text;
  return true;
}

bool parse_path(std::string_view text, std::string& result) {
  result = text;
  return true;
}

struct Variable {
  std::string_view name;
  std::string_view expected;
  bool (*parse)(std::string_view, Options&);
};

constexpr auto variables = std::to_array<Variable>({
#include "options/library_variables.inc"
});

}  // namespace

Options parse_options(const char* const* environment) {
  Options result;
  for (; environment && *environment; ++environment) {
    const std::string_view entry = *environment;
    const std::size_t equals = entry.find('=');
    if (!entry.starts_with("MPIREQ_") || equals >= entry.size() - 1) continue;
    const auto name = entry.substr(0, equals);
    const auto value = entry.substr(equals + 1);
    const auto* variable = std::ranges::find(variables, name, &Variable::name);
    if (variable == variables.end()) {
      std::string known;
      for (const Variable& other : variables) known += fmt::format(" {}", other.name);
      result.complaints.push_back(
          fmt::format("ignoring the unknown variable {}; the known ones are{}", name, known));
    } else if (!variable->parse(value, result)) {
      result.complaints.push_back(
          fmt::format("ignoring {}='{}': expected {}", name, value, variable->expected));
    }
  }
  return result;
}

const Options& options() {
  // Never destroyed: a program may call MPI from its own static destructors.
  static const Options* const parsed = new Options(parse_options(environ));
  return *parsed;
}

bool is_quiet() noexcept {
  static const bool quiet = [] {
    const char* text = std::getenv("MPIREQ_QUIET");
    bool on = false;
    return text && parse_switch(text, on) && on;
  }();
  return quiet;
}

}  // namespace mpireq::runtime
