// How a type is mapped, and what can be asked of a mapping.
#ifndef MPIREQ_DATATYPE_TRAITS_HPP
#define MPIREQ_DATATYPE_TRAITS_HPP

#include <mpi.h>

#include <concepts>
#include <type_traits>

namespace mpireq {

// The groups by which the MPI standard says which reductions a predefined datatype takes.
enum class Category { other, integer, floating_point, logical, complex, byte };

// Specialise this to map a type, with one of:
//   static MPI_Datatype predefined();  a datatype that MPI owns, and optionally its `category`
//   static MPI_Datatype create();      a new one, which mpireq resizes, names, commits and frees
template <class T>
struct Mapping {};

namespace detail {

template <class T>
using MappingOf = Mapping<std::remove_cv_t<T>>;

template <class T>
concept Created = requires {
  { MappingOf<T>::create() } -> std::same_as<MPI_Datatype>;
};

template <class... Types>
struct Parts;

}  // namespace detail

template <class T>
concept BuiltinDatatype = requires {
  { detail::MappingOf<T>::predefined() } -> std::same_as<MPI_Datatype>;
};

namespace detail {

template <class T>
constexpr bool mappable() {
  if constexpr (requires { typename MappingOf<T>::Elements; }) {
    return MappingOf<T>::Elements::mappable;
  } else {
    return BuiltinDatatype<T> || Created<T>;
  }
}

template <class... Types>
struct Parts {
  static constexpr bool mappable = (detail::mappable<Types>() && ...);
};

template <class T, Category Group>
concept InCategory = BuiltinDatatype<T> && MappingOf<T>::category == Group;

}  // namespace detail

template <class T>
concept Mappable = detail::mappable<T>();
template <class T>
concept IntegerDatatype = detail::InCategory<T, Category::integer>;
template <class T>
concept FloatingPointDatatype = detail::InCategory<T, Category::floating_point>;
template <class T>
concept LogicalDatatype = detail::InCategory<T, Category::logical>;
template <class T>
concept ComplexDatatype = detail::InCategory<T, Category::complex>;
template <class T>
concept ByteDatatype = detail::InCategory<T, Category::byte>;

// The same as traits: is_mappable<T>::value, is_mappable_v<T> and so on.
#define MPIREQ_DETAIL_TRAIT(trait, Concept)         \
  template <class T>                                \
  struct trait : std::bool_constant<Concept<T>> {}; \
  template <class T>                                \
  inline constexpr bool trait##_v = Concept<T>

MPIREQ_DETAIL_TRAIT(is_mappable, Mappable);
MPIREQ_DETAIL_TRAIT(is_builtin_datatype, BuiltinDatatype);
MPIREQ_DETAIL_TRAIT(is_integer_datatype, IntegerDatatype);
MPIREQ_DETAIL_TRAIT(is_floating_point_datatype, FloatingPointDatatype);
MPIREQ_DETAIL_TRAIT(is_logical_datatype, LogicalDatatype);
MPIREQ_DETAIL_TRAIT(is_complex_datatype, ComplexDatatype);
MPIREQ_DETAIL_TRAIT(is_byte_datatype, ByteDatatype);
#undef MPIREQ_DETAIL_TRAIT

}  // namespace mpireq

#endif
