// The types that MPI has a datatype for. Only distinct types are listed: size_t, int64_t and the
// other aliases are each one of them, whichever that is on the platform.
#ifndef MPIREQ_DATATYPE_PREDEFINED_HPP
#define MPIREQ_DATATYPE_PREDEFINED_HPP

#include <complex>
#include <cstddef>
#include <cstdint>
#include <type_traits>
#include <utility>

#include "traits.hpp"

namespace mpireq {

#define MPIREQ_DETAIL_PREDEFINED(datatype, group, ...)       \
  template <>                                                \
  struct Mapping<__VA_ARGS__> {                              \
    static constexpr Category category = Category::group;    \
    static constexpr std::size_t size = sizeof(__VA_ARGS__); \
    static MPI_Datatype predefined() { return datatype; }    \
  }

MPIREQ_DETAIL_PREDEFINED(MPI_CHAR, other, char);
MPIREQ_DETAIL_PREDEFINED(MPI_WCHAR, other, wchar_t);
MPIREQ_DETAIL_PREDEFINED(MPI_CXX_BOOL, logical, bool);
MPIREQ_DETAIL_PREDEFINED(MPI_BYTE, byte, std::byte);

MPIREQ_DETAIL_PREDEFINED(MPI_SIGNED_CHAR, integer, signed char);
MPIREQ_DETAIL_PREDEFINED(MPI_UNSIGNED_CHAR, integer, unsigned char);
MPIREQ_DETAIL_PREDEFINED(MPI_SHORT, integer, short);
MPIREQ_DETAIL_PREDEFINED(MPI_UNSIGNED_SHORT, integer, unsigned short);
MPIREQ_DETAIL_PREDEFINED(MPI_INT, integer, int);
MPIREQ_DETAIL_PREDEFINED(MPI_UNSIGNED, integer, unsigned);
MPIREQ_DETAIL_PREDEFINED(MPI_LONG, integer, long);
MPIREQ_DETAIL_PREDEFINED(MPI_UNSIGNED_LONG, integer, unsigned long);
MPIREQ_DETAIL_PREDEFINED(MPI_LONG_LONG, integer, long long);
MPIREQ_DETAIL_PREDEFINED(MPI_UNSIGNED_LONG_LONG, integer, unsigned long long);

MPIREQ_DETAIL_PREDEFINED(MPI_FLOAT, floating_point, float);
MPIREQ_DETAIL_PREDEFINED(MPI_DOUBLE, floating_point, double);
MPIREQ_DETAIL_PREDEFINED(MPI_LONG_DOUBLE, floating_point, long double);

MPIREQ_DETAIL_PREDEFINED(MPI_CXX_FLOAT_COMPLEX, complex, std::complex<float>);
MPIREQ_DETAIL_PREDEFINED(MPI_CXX_DOUBLE_COMPLEX, complex, std::complex<double>);
MPIREQ_DETAIL_PREDEFINED(MPI_CXX_LONG_DOUBLE_COMPLEX, complex, std::complex<long double>);

MPIREQ_DETAIL_PREDEFINED(MPI_FLOAT_INT, other, std::pair<float, int>);
MPIREQ_DETAIL_PREDEFINED(MPI_DOUBLE_INT, other, std::pair<double, int>);
MPIREQ_DETAIL_PREDEFINED(MPI_LONG_DOUBLE_INT, other, std::pair<long double, int>);
MPIREQ_DETAIL_PREDEFINED(MPI_SHORT_INT, other, std::pair<short, int>);
MPIREQ_DETAIL_PREDEFINED(MPI_2INT, other, std::pair<int, int>);
MPIREQ_DETAIL_PREDEFINED(MPI_LONG_INT, other, std::pair<long, int>);
#undef MPIREQ_DETAIL_PREDEFINED

// These go as their underlying types.
#ifdef __cpp_char8_t
template <>
struct Mapping<char8_t> : Mapping<unsigned char> {};
#endif
template <>
struct Mapping<char16_t> : Mapping<std::uint_least16_t> {};
template <>
struct Mapping<char32_t> : Mapping<std::uint_least32_t> {};
template <class T>
requires std::is_enum_v<T>
struct Mapping<T> : Mapping<std::underlying_type_t<T>> {
};

}  // namespace mpireq

#endif
