// Writes JSON as it goes, so that a large run never stands in memory twice. Ranks use it too, so
// it needs no locale, and may be left by std::bad_alloc at any point.
#pragma once

#include <concepts>
#include <cstdio>
#include <string>
#include <string_view>

#include "report/format/fields.hpp"

namespace mpireq::json {

// In quotes, and all ASCII. Bytes that are not UTF-8 become U+FFFD.
std::string string_literal(std::string_view text);

class Writer {
 public:
  using Quote = std::string (*)(std::string_view text);

  // Without a file, the text gathers until take(). Every string goes through `quote`.
  explicit Writer(std::FILE* file = nullptr, Quote quote = string_literal)
      : file_(file), quote_(quote) {}
  // One line, without the fields that are empty and not `required`.
  struct Compact {};
  explicit Writer(Compact /*style*/) : Writer() { compact_ = true; }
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
  // A member that is an array of objects.
  void objects(std::string_view name, const auto& elements, const auto& write_members) {
    key(name).array(elements, [&](auto& one) { this->object([&] { write_members(one); }); });
  }

  // Takes numbers, strings, enumerations that have a name(), optionals, maps, ranges and records.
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
    } else if constexpr (std::is_enum_v<T>) {
      value(name(item));
    } else if constexpr (requires { item.has_value(); }) {
      item ? value(*item) : token("null");
    } else if constexpr (requires { typename T::mapped_type; }) {
      object([&] {
        for (const auto& entry : item) (*this)(entry.first, entry.second);
      });
    } else if constexpr (requires { item.begin(); }) {
      array(item, [&](const auto& element) { this->value(element); });
    } else {
      object([&] { this->fields(item); });
    }
  }

  // Members of the open object: one, or all fields of a record.
  void operator()(std::string_view name, const auto& item) { key(name).value(item); }
  template <format::Record T>
  void fields(const T& record) {
    const auto write = [this](auto field, const auto& item) {
      if (!compact_ || is_needed(field, item)) (*this)(field.key, item);
    };
    format::for_each_field<T>(write, record);
  }

 private:
  template <class T>
  static bool is_needed(auto field, const T& item) {
    bool needed = field.has(format::Attribute::required);
    if constexpr (format::Record<T>) {
      format::for_each_field<T>([&](auto inner, auto& part) { needed |= is_needed(inner, part); },
                                item);
    } else if constexpr (requires { item.empty(); }) {
      needed |= !item.empty();
    } else {
      needed |= static_cast<bool>(item);
    }
    return needed;
  }

  void token(std::string_view text);
  void real(double number);
  void open(char bracket);
  void close(char bracket);

  std::FILE* file_;
  Quote quote_;
  std::string text_;
  int depth_ = 0;
  bool compact_ = false;
  bool after_key_ = false;
  bool first_ = true;
};

}  // namespace mpireq::json
