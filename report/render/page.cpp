#include "report/render/page.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <clocale>
#include <cwchar>

namespace mpireq::render {
namespace {

struct Letter {
  std::size_t bytes = 1;
  int width = -1;  // not printable
};

// The C library knows UTF-8 and the width of each character, given such a locale.
Letter first_letter(std::string_view text) {
  if (text.front() >= ' ' && text.front() <= '~') return {1, 1};
  static const locale_t utf8 = newlocale(LC_CTYPE_MASK, "C.UTF-8", nullptr);
  const locale_t previous = uselocale(utf8);
  wchar_t wide = 0;
  std::mbstate_t state{};
  const std::size_t bytes = std::mbrtowc(&wide, text.data(), text.size(), &state);
  const bool reorders = (wide >= 0x202A && wide <= 0x202E) || (wide >= 0x2066 && wide <= 0x2069);
  const bool valid = bytes > 0 && bytes <= text.size() && !reorders;
  const Letter letter = valid ? Letter{bytes, wcwidth(wide)} : Letter{};
  uselocale(previous);
  return letter;
}

// How many bytes of printable text fit the width.
std::size_t fitting(std::string_view text, std::size_t width) {
  std::size_t at = 0;
  for (std::size_t used = 0; at < text.size();) {
    const Letter letter = first_letter(text.substr(at));
    used += letter.width;
    if (used > width) break;
    at += letter.bytes;
  }
  return at;
}

}  // namespace

std::string printable(std::string_view text) {
  std::string result;
  while (!text.empty()) {
    const Letter letter = first_letter(text);
    if (letter.width >= 0) {
      result += text.substr(0, letter.bytes);
    } else {
      for (const char byte : text.substr(0, letter.bytes)) {
        result += fmt::format("\\x{:02x}", byte & 0xff);
      }
    }
    text.remove_prefix(letter.bytes);
  }
  return result;
}

std::size_t columns(std::string_view text) {
  std::size_t width = 0;
  while (!text.empty()) {
    const Letter letter = first_letter(text);
    width += letter.width >= 0 ? letter.width : 4 * letter.bytes;
    text.remove_prefix(letter.bytes);
  }
  return width;
}

std::string clip(std::string_view text, std::size_t width) {
  std::string result = printable(text);
  if (fitting(result, width) == result.size()) return result;
  return result.substr(0, fitting(result, std::max<std::size_t>(width, 3) - 3)) + "...";
}

std::string Page::styled(const std::string& text, Style style) const {
  constexpr std::array codes{"", "1", "2", "1;31", "1;33", "1;32"};  // in the order of Style
  if (!colour_ || style == Style::plain || text.empty()) return text;
  return fmt::format("\x1b[{}m{}\x1b[0m", codes.at(static_cast<std::size_t>(style)), text);
}

void Page::put(const std::string& text) {
  if (gap_) std::fputc('\n', file_);
  std::fputs((text + '\n').c_str(), file_);
  started_ = true;
  gap_ = false;
}

void Page::line(std::string_view text, Style style) { put(styled(clip(text, page_width), style)); }

void Page::wrap(std::string lead, std::size_t used, std::size_t indent, std::string_view text,
                Style style) {
  const std::string all = printable(text);
  std::string_view rest = all;
  do {
    std::size_t end = fitting(rest, page_width - used);
    if (const auto space = rest.rfind(' ', end); end < rest.size() && space <= end) end = space;
    put(styled(lead + std::string(rest.substr(0, end)), style));
    rest.remove_prefix(std::min(rest.find_first_not_of(' ', end), rest.size()));
    lead.assign(indent, ' ');
    used = indent;
  } while (!rest.empty());
}

void Page::labelled(std::size_t indent, std::string_view label, Style style,
                    std::string_view text) {
  const std::string shown = clip(label, page_width / 2);
  wrap(std::string(indent, ' ') + styled(shown, style), indent + columns(shown), indent + 2, text);
}

void Page::hanging(std::string_view label, Style style, std::string_view text) {
  const std::string shown = clip(label, page_width / 2);
  wrap(styled(shown, style), columns(shown), columns(shown), text);
}

void Page::row(std::string lead, std::string_view text, Style style) {
  constexpr std::size_t least_room = 20;
  if (columns(lead) + least_room > page_width) {
    line(lead.substr(0, lead.find_last_not_of(' ') + 1), style);
    lead.assign(page_width / 2, ' ');
  }
  wrap(printable(lead), columns(lead), columns(lead) + 4, text, style);
}

}  // namespace mpireq::render
