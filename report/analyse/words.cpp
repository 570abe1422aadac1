#include "report/analyse/words.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>

namespace mpireq::analyse {
namespace {

// Three digits, in the largest unit that leaves one before the point.
std::string scaled(std::uint64_t number, double step, const auto& units) {
  auto value = static_cast<double>(number);
  std::size_t unit = 0;
  for (; value >= step - 0.5 && unit + 1 < units.size(); ++unit) value /= step;
  int decimals = value < 9.995 ? 2 : 1;
  if (unit == 0 || value >= 99.95) decimals = 0;
  return fmt::format("{:.{}f} {}", value, decimals, units.at(unit));
}

}  // namespace

std::string with_commas(std::uint64_t number) {
  std::string digits = std::to_string(number);
  for (auto at = digits.size(); at > 3; at -= 3) digits.insert(at - 3, 1, ',');
  return digits;
}

std::string counted(std::uint64_t number, std::string_view noun) {
  return fmt::format("{} {}{}", with_commas(number), noun, number == 1 ? "" : "s");
}

std::string duration(std::uint64_t nanoseconds) {
  constexpr double hour = 3600e9;
  const double hours = static_cast<double>(nanoseconds) / hour;
  if (hours >= 2) return fmt::format("{:.{}f} h", hours, hours < 100 ? 1 : 0);
  return scaled(nanoseconds, 1000, std::array{"ns", "us", "ms", "s"});
}

std::string byte_size(std::uint64_t bytes) {
  return scaled(bytes, 1024, std::array{"B", "KiB", "MiB", "GiB", "TiB", "PiB", "EiB"});
}

std::string percent(double share) {
  return fmt::format("{:.{}f}%", share * 100, share > 0 && share < 0.0995 ? 1 : 0);
}

double ratio(std::uint64_t part, std::uint64_t whole) {
  return whole == 0 ? 0 : static_cast<double>(part) / static_cast<double>(whole);
}

std::string_view trim(std::string_view text) {
  constexpr std::string_view blanks = " \t\r\n";
  text.remove_prefix(std::min(text.find_first_not_of(blanks), text.size()));
  return text.substr(0, text.find_last_not_of(blanks) + 1);
}

}  // namespace mpireq::analyse
