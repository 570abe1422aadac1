// Declares each field of a record once. Reading, writing, checking and merging walk the fields.
//
//   struct Peer {
//     MPIREQ_RECORD;
//     MPIREQ_FIELD(std::int64_t, rank, required) = 0;
//     MPIREQ_RECORDED(std::uint64_t, wait_ns, wait_ticks, in_ticks, sum) = 0;
//   };
//
// A field's name is its JSON key. Records stay aggregates. Do not define one inside another.
#pragma once

#include <algorithm>
#include <cstddef>
#include <string_view>
#include <type_traits>

#define MPIREQ_RECORD enum { first_field = __COUNTER__ + 1 }

// The arguments after the name are attributes.
#define MPIREQ_FIELD(Type, name, ...) MPIREQ_MEMBER(Type, name, nullptr, __VA_ARGS__)

// A field that StateReader::read() fills from the member `source` of the state's record.
#define MPIREQ_RECORDED(Type, name, source, ...) \
  MPIREQ_MEMBER(                                 \
      Type, name, [](auto& from) -> auto& { return from.source; }, __VA_ARGS__)

// Gives the fields of a base class their place among the record's own.
#define MPIREQ_FIELDS_OF(Base)                                                  \
  MPIREQ_VISIT { ::mpireq::format::for_each_field<Base>(visitor, records...); } \
  static_assert(::mpireq::format::Record<Base>)

#define MPIREQ_MEMBER(Type, name, source, ...)                                          \
  MPIREQ_VISIT {                                                                        \
    using enum ::mpireq::format::Attribute;                                             \
    visitor(::mpireq::format::make_field<__VA_ARGS__>(#name, source), records.name...); \
  }                                                                                     \
  Type name

// Counted from the record's start, so that each overload has one name in all translation units.
#define MPIREQ_VISIT                                                                       \
  static void visit(std::integral_constant<int, __COUNTER__ - first_field>, auto& visitor, \
                    auto&... records)

namespace mpireq::format {

enum class Attribute {
  required,  // always in the rank report, which leaves out any other field that is 0 or empty
  shown,     // of a rank: the merged JSON has it too, as it has any with `sum` or `max`
  in_ticks,  // the state holds clock ticks, and the report nanoseconds
  // How it merges, over threads and over ranks.
  sum,
  max,
  // It holds indexes in this array of the report.
  in_modules,
  in_frames,
  in_sites,
  in_communicators,
  in_live,
  in_signatures,
  in_collective_arguments,
};

template <class Source, Attribute... attributes>
struct Field {
  std::string_view key;
  Source source;

  static constexpr bool is_recorded = !std::is_null_pointer_v<Source>;
  static constexpr bool has([[maybe_unused]] Attribute one) { return ((one == attributes) || ...); }
};

template <Attribute... attributes>
auto make_field(std::string_view key, auto source) {
  return Field<decltype(source), attributes...>{key, source};
}

template <class T>
concept Record = requires {
  T::first_field;
};

// Calls visitor(field, that member of each record) for each field of T.
template <Record T, int position = 0>
void for_each_field(auto&& visitor, auto&... records) {
  using Position = std::integral_constant<int, position>;
  if constexpr (requires { T::visit(Position(), visitor, records...); }) {
    T::visit(Position(), visitor, records...);
    for_each_field<T, position + 1>(visitor, records...);
  }
}

// Merges the fields that have `sum` or `max`.
template <class T>
void add_up(T& total, const T& more) {
  if constexpr (Record<T>) {
    const auto add_field = [](auto field, auto& ours, const auto& theirs) {
      if constexpr (field.has(Attribute::sum)) add_up(ours, theirs);
      if constexpr (field.has(Attribute::max)) ours = std::max(ours, theirs);
    };
    for_each_field<T>(add_field, total, more);
  } else if constexpr (std::is_arithmetic_v<T>) {
    total += more;
  } else {
    for (const auto& [key, count] : more) total[key] += count;
  }
}

// Empties each field in which the two differ.
template <Record T>
void keep_common(T& common, const T& other) {
  const auto keep_if_equal = [](auto /*field*/, auto& ours, const auto& theirs) {
    if (ours != theirs) ours = {};
  };
  for_each_field<T>(keep_if_equal, common, other);
}

}  // namespace mpireq::format
