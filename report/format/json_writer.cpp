#include "report/format/json_writer.hpp"

#include <fmt/core.h>

#include <cmath>
#include <locale>

namespace mpireq::json {
namespace {

// The first character and its length, which is 0 if the bytes are not UTF-8.
std::pair<char32_t, std::size_t> decode_utf8(std::string_view text) {
  struct Utf8 : std::codecvt<char32_t, char8_t, std::mbstate_t> {};  // the same in every locale
  std::mbstate_t state{};
  const auto* const start = reinterpret_cast<const char8_t*>(text.data());
  const char8_t* next = start;
  char32_t code = 0;
  char32_t* end = nullptr;
  Utf8().in(state, start, start + text.size(), next, &code, &code + 1, end);
  return {code, code >= 0xd800 && code <= 0xdfff ? 0 : next - start};
}

// Returns how many bytes it took.
std::size_t escape_first(std::string_view text, std::string& result) {
  if (const auto at = std::string_view("\"\\\b\f\n\r\t").find(text[0]); at != text.npos) {
    result += {'\\', "\"\\bfnrt"[at]};
    return 1;
  }
  auto [code, length] = decode_utf8(text);
  if (length == 0) {
    code = 0xfffd;
    // A character that was cut short is replaced once, not once for each byte.
    for (length = 1; length < std::min<std::size_t>(text.size(), 3); ++length) {
      if (decode_utf8(std::string(text.substr(0, length + 1)) + "\x80\x80").second == 0) break;
    }
  }
  const auto put = [&](std::uint32_t unit) { result += fmt::format("\\u{:04x}", unit); };
  if (code > 0xffff) put(0xd7c0 + (code >> 10));
  put(code > 0xffff ? 0xdc00 + (code & 0x3ff) : code);
  return length;
}

}  // namespace

std::string string_literal(std::string_view text) {
  std::string result = "\"";
  for (std::size_t at = 0; at < text.size();) {
    if (text[at] >= ' ' && text[at] <= '~' && text[at] != '"' && text[at] != '\\') {
      result += text[at++];
    } else {
      at += escape_first(text.substr(at), result);
    }
  }
  return std::move(result) + '"';
}

Writer& Writer::key(std::string_view name) {
  token(quote_(name));
  text_ += ':';
  after_key_ = true;
  return *this;
}

void Writer::token(std::string_view text) {
  if (!after_key_ && depth_ > 0) {
    if (!first_) text_ += ',';
    if (depth_ <= 2 && !compact_) text_ += '\n';  // a line for each finding suits grep and diff
  }
  after_key_ = first_ = false;
  text_ += text;
}

void Writer::real(double number) {
  token(std::isfinite(number) ? fmt::format("{:.6g}", number) : "null");
}

void Writer::open(char bracket) {
  token({&bracket, 1});
  ++depth_;
  first_ = true;
}

void Writer::close(char bracket) {
  text_ += bracket;
  first_ = false;
  if (--depth_ == 0) text_ += '\n';
  if (file_ != nullptr && depth_ <= 2) {
    std::fwrite(text_.data(), 1, text_.size(), file_);  // the file's owner checks for errors
    text_.clear();
  }
}

}  // namespace mpireq::json
