// Writes lines for a terminal. Whatever passes through here fits 100 columns and is only text.
#pragma once

#include <cstddef>
#include <cstdio>
#include <string>
#include <string_view>

namespace mpireq::render {

inline constexpr std::size_t page_width = 100;

// With control characters, direction overrides and bytes that are not UTF-8 written as \xNN.
std::string printable(std::string_view text);

// How wide it is once printable.
std::size_t columns(std::string_view text);

// Printable, and cut to `width` columns with "..." in place of its end.
std::string clip(std::string_view text, std::size_t width);

enum class Style { plain, bold, faint, error, warning, good };

class Page {
 public:
  Page(std::FILE* file, bool colour) : file_(file), colour_(colour) {}

  // Leaves one empty line before whatever comes next, if anything came before.
  void gap() { gap_ = started_; }

  void line(std::string_view text, Style style = Style::plain);  // clipped

  // Wrapped between words, further lines indented by two more. The style is that of the label.
  void paragraph(std::size_t indent, std::string_view text) { labelled(indent, "", {}, text); }
  void labelled(std::size_t indent, std::string_view label, Style style, std::string_view text);

  // The same from the first column, with further lines under the start of the text.
  void hanging(std::string_view label, Style style, std::string_view text);

  // The same after a lead of any width, all in one style.
  void row(std::string lead, std::string_view text, Style style);

  // Never cut or wrapped, since it is for pasting.
  void command(std::string_view text) { put(printable(text)); }

 private:
  std::string styled(const std::string& text, Style style) const;
  void wrap(std::string lead, std::size_t used, std::size_t indent, std::string_view text,
            Style style = Style::plain);
  void put(const std::string& text);

  std::FILE* file_;
  bool colour_;
  bool started_ = false;
  bool gap_ = false;
};

}  // namespace mpireq::render
