#include "report/json/writer.hpp"

#include <fmt/core.h>

#include <cmath>
#include <nlohmann/json.hpp>

namespace mpireq::json {

std::string string_literal(std::string_view text) {
  return nlohmann::json(text).dump(-1, ' ', true, nlohmann::json::error_handler_t::replace);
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
    if (depth_ <= 2) text_ += '\n';  // a line for each rank, finding and site suits grep and diff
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
