#include "report/view/terminal.hpp"

#include <fmt/core.h>
#include <unistd.h>

#include <cstdlib>
#include <string>

#include "report/render/page.hpp"

namespace mpireq::view {

void complain(std::string_view message) {
  std::fprintf(stderr, "mpireq-view: %s\n", render::printable(message).c_str());
}

bool is_terminal(std::FILE* file) {
  const char* term = std::getenv("TERM");
  return isatty(fileno(file)) != 0 && (term == nullptr || std::string_view(term) != "dumb");
}

bool wants_colour(std::FILE* file) {
  const char* no_color = std::getenv("NO_COLOR");
  return is_terminal(file) && (no_color == nullptr || *no_color == '\0');
}

Progress::~Progress() {
  if (shown_) std::fputs("\r\x1b[K", stderr);
}

void Progress::advance() {
  ++done_;
  const auto now = std::chrono::steady_clock::now();
  if (!enabled_ || now - drawn_ < period) return;
  constexpr std::size_t width = 30;
  const std::string filled(width * done_ / total_, '#');
  std::fputs(fmt::format("\rreading [{:.<{}}] {}/{} ranks", filled, width, done_, total_).c_str(),
             stderr);
  drawn_ = now;
  shown_ = true;
}

}  // namespace mpireq::view
