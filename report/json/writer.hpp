// Writes JSON as it goes, so that a large run never stands in memory twice.
#pragma once

#include <concepts>
#include <cstdint>
#include <cstdio>
#include <map>
#include <optional>
#include <string>
#include <string_view>

namespace mpireq::json {

// In quotes, and all ASCII. Bytes that are not UTF-8 become U+FFFD.
std::string string_literal(std::string_view text);

class Writer {
 public:
  using Quote = std::string (*)(std::string_view text);

  // Without a file, the text gathers until take(). Every string goes through `quote`.
  explicit Writer(std::FILE* file = nullptr, Quote quote = string_literal)
      : file_(file), quote_(quote) {}
  std::string take() { return std::move(text_); }

  void object(const auto& write_members) {
    open('{');
    write_members();
    close('}');
  }
  void array(const auto& elements, const auto& write_element) {
    open('[');
    for (const auto& element : elements) write_element(element);
    close(']');
  }
  Writer& key(std::string_view name);

  // Takes numbers, strings, optionals, maps, ranges, and structs that have fields().
  template <class T>
  void value(const T& item) {
    if constexpr (std::same_as<T, bool>) {
      token(item ? "true" : "false");
    } else if constexpr (std::integral<T>) {
      token(std::to_string(item));
    } else if constexpr (std::floating_point<T>) {
      real(item);
    } else if constexpr (std::convertible_to<T, std::string_view>) {
      token(quote_(item));
    } else if constexpr (requires { item.has_value(); }) {
      item ? value(*item) : token("null");
    } else if constexpr (requires { typename T::mapped_type; }) {
      object([&] {
        for (const auto& entry : item) always(entry.first, entry.second);
      });
    } else if constexpr (requires { item.begin(); }) {
      array(item, [&](const auto& element) { this->value(element); });
    } else {
      object([&] { T::fields(item, *this); });
    }
  }

  // The two calls that fields() makes. Both write the member, whatever its value.
  void always(std::string_view name, const auto& item) { key(name).value(item); }
  void operator()(std::string_view name, const auto& item) { always(name, item); }

 private:
  void token(std::string_view text);
  void real(double number);
  void open(char bracket);
  void close(char bracket);

  std::FILE* file_;
  Quote quote_;
  std::string text_;
  int depth_ = 0;
  bool after_key_ = false;
  bool first_ = true;
};

}  // namespace mpireq::json
