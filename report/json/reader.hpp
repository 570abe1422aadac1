// Reads JSON into structs that list their keys in fields(). Heavy: include it in sources only.
#pragma once

#include <fmt/core.h>
#include <simdjson.h>

#include <cstdint>
#include <map>
#include <optional>
#include <stdexcept>
#include <string>
#include <string_view>
#include <vector>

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

inline void decode(Element from, bool& to) { to = as<bool>(from, "is not true or false"); }
inline void decode(Element from, std::int64_t& to) {
  to = as<std::int64_t>(from, "is not an integer");
}
inline void decode(Element from, std::uint64_t& to) {
  to = as<std::uint64_t>(from, "is not an integer of 0 or more");
}
inline void decode(Element from, std::string& to) {
  to = as<std::string_view>(from, "is not a string");
}
template <class T>
void decode(Element from, T& to);
template <class T>
void decode(Element from, std::vector<T>& to);

template <class T>
void decode(Element from, std::optional<T>& to) {
  if (!from.is_null()) decode(from, to.emplace());
}

template <class T>
void decode(Element from, std::map<std::string, T>& to) {
  for (const auto member : as<simdjson::dom::object>(from, "is not an object")) {
    decode(member.value, to[std::string(member.key)]);
  }
}

template <class T>
void decode(Element from, std::vector<T>& to) {
  const auto array = as<simdjson::dom::array>(from, "is not an array");
  try {
    for (const Element element : array) decode(element, to.emplace_back());
  } catch (Mismatch& mismatch) {
    mismatch.where.insert(0, fmt::format("[{}]", to.size() - 1));
    throw;
  }
}

class FieldReader {
 public:
  explicit FieldReader(simdjson::dom::object object) : object_(object), next_(object.begin()) {}

  void always(std::string_view key, auto& value) { read(key, value, true); }
  void operator()(std::string_view key, auto& value) { read(key, value, false); }

 private:
  void read(std::string_view key, auto& value, bool required) {
    try {
      if (const auto element = find(key)) {
        decode(*element, value);
      } else if (required) {
        throw Mismatch{"is missing"};
      }
    } catch (Mismatch& mismatch) {
      mismatch.where.insert(0, fmt::format(".{}", key));
      throw;
    }
  }

  // Keys mostly come in the order in which they are asked for.
  std::optional<Element> find(std::string_view key) {
    if (next_ != object_.end() && next_.key_equals(key)) return (next_++).value();
    for (auto member = object_.begin(); member != object_.end(); ++member) {
      if (member.key_equals(key)) return member.value();
    }
    return std::nullopt;
  }

  simdjson::dom::object object_;
  simdjson::dom::object::iterator next_;
};

template <class T>
void decode(Element from, T& to) {
  FieldReader reader(as<simdjson::dom::object>(from, "is not an object"));
  T::fields(to, reader);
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
