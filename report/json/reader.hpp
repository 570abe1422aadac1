// Reads JSON into records (format/fields.hpp). Heavy: include it in sources only.
#pragma once

#include <fmt/core.h>
#include <simdjson.h>

#include <optional>
#include <stdexcept>
#include <string>
#include <string_view>

#include "report/format/fields.hpp"

namespace mpireq::json {

using Element = simdjson::dom::element;

inline constexpr std::size_t max_file_bytes = std::size_t{256} << 20;
inline constexpr std::size_t max_depth = 32;

// The result lasts until this thread's next call. Throws std::runtime_error with the cause.
Element parse_file(const std::string& path);

// A value of the wrong type. Each level that it passes through adds its key to `where`.
struct Mismatch {
  std::string_view problem;
  std::string where;
};

template <class T>
T as(Element element, std::string_view problem) {
  T value{};
  if (element.get(value) != simdjson::SUCCESS) throw Mismatch{problem};
  return value;
}

template <format::Record T>
void decode_record(Element from, T& to);

template <class T>
void decode(Element from, T& to) {
  if constexpr (format::Record<T>) {
    decode_record(from, to);
  } else if constexpr (std::same_as<T, bool>) {
    to = as<T>(from, "is not true or false");
  } else if constexpr (std::integral<T>) {
    to = as<T>(from, std::is_signed_v<T> ? "is not an integer" : "is not an integer of 0 or more");
  } else if constexpr (std::same_as<T, std::string>) {
    to = as<std::string_view>(from, "is not a string");
  } else if constexpr (requires { to.has_value(); }) {
    if (!from.is_null()) decode(from, to.emplace());
  } else if constexpr (requires { typename T::mapped_type; }) {
    for (const auto member : as<simdjson::dom::object>(from, "is not an object")) {
      decode(member.value, to[std::string(member.key)]);
    }
  } else {
    const auto array = as<simdjson::dom::array>(from, "is not an array");
    try {
      for (const Element element : array) decode(element, to.emplace_back());
    } catch (Mismatch& mismatch) {
      mismatch.where.insert(0, fmt::format("[{}]", to.size() - 1));
      throw;
    }
  }
}

template <format::Record T>
void decode_record(Element from, T& to) {
  const auto object = as<simdjson::dom::object>(from, "is not an object");
  auto next = object.begin();  // Keys mostly come in the order in which they are asked for.
  const auto find = [&](std::string_view key) -> std::optional<Element> {
    if (next != object.end() && next.key_equals(key)) return (next++).value();
    for (auto member = object.begin(); member != object.end(); ++member) {
      if (member.key_equals(key)) return member.value();
    }
    return std::nullopt;
  };
  const auto read_field = [&](auto field, auto& value) {
    try {
      if (const auto element = find(field.key)) return decode(*element, value);
      if (field.has(format::Attribute::required)) throw Mismatch{"is missing"};
    } catch (Mismatch& mismatch) {
      mismatch.where.insert(0, fmt::format(".{}", field.key));
      throw;
    }
  };
  format::for_each_field<T>(read_field, to);
}

// Throws std::runtime_error that names the key: ".sites[3].calls is missing".
template <class T>
T read(Element root) {
  T value;
  try {
    decode(root, value);
  } catch (const Mismatch& mismatch) {
    throw std::runtime_error(
        fmt::format("{} {}", mismatch.where.empty() ? "it" : mismatch.where, mismatch.problem));
  }
  return value;
}

}  // namespace mpireq::json
