// What the viewer says on standard error.
#pragma once

#include <chrono>
#include <cstddef>
#include <cstdio>
#include <string_view>

namespace mpireq::view {

void complain(std::string_view message);

// A terminal that takes escape sequences.
bool is_terminal(std::FILE* file);
bool wants_colour(std::FILE* file);

// A bar that shows on a terminal once the work has taken a moment, and is wiped at the end.
class Progress {
 public:
  static constexpr std::chrono::milliseconds period{200};  // before each drawing

  explicit Progress(std::size_t total) : total_(total) {}
  Progress(const Progress&) = delete;
  Progress& operator=(const Progress&) = delete;
  ~Progress();

  void advance();

 private:
  std::size_t total_;
  std::size_t done_ = 0;
  bool enabled_ = is_terminal(stderr);
  bool shown_ = false;
  std::chrono::steady_clock::time_point drawn_ = std::chrono::steady_clock::now();
};

}  // namespace mpireq::view
