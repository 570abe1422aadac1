// The types that the tests send, and what the traits say of them.
#pragma once

#include <cstdint>
#include <mpireq/datatype.hpp>
#include <string>

namespace cases {

enum Plain { plain_one = 1, plain_limit = 255 };
enum class Small : std::uint8_t {};
enum class Wide : std::int64_t {};

struct Particle {
  char kind;
  double position[3];
  Small state;
  bool operator==(const Particle&) const = default;
};
MPIREQ_STRUCT(Particle, kind, position, state);

struct Charged : Particle {
  std::pair<short, int> charge;
  bool operator==(const Charged&) const = default;
};

template <class T>
class Boxed {
 public:
  explicit Boxed(T value) : value_(value) {}
  bool operator==(const Boxed&) const = default;

 private:
  alignas(32) T value_;
  friend MPIREQ_STRUCT(Boxed, value_);
};

struct Metres {
  double value;
  bool operator==(const Metres&) const = default;
};

// Only every other element travels.
struct Strided {
  std::array<int, 4> values;
  static inline int builds = 0;
};

struct Undescribed : Particle {};
struct WithPointer {
  int* data;
};
MPIREQ_STRUCT(WithPointer, data);

}  // namespace cases

MPIREQ_STRUCT(cases::Charged, charge, kind, position, state);

template <>
struct mpireq::Mapping<cases::Metres> : mpireq::Mapping<double> {};

template <>
struct mpireq::Mapping<cases::Strided> {
  static MPI_Datatype create() {
    ++cases::Strided::builds;
    MPI_Datatype result = MPI_DATATYPE_NULL;
    MPI_Type_vector(2, 1, 2, MPI_INT, &result);
    return result;
  }
};

namespace cases {

// One letter for each trait that holds.
template <class T>
constexpr bool traits_are(std::string_view letters) {
  const auto has = [&](char letter) { return letters.find(letter) != std::string_view::npos; };
  return mpireq::is_mappable_v<T> == has('m') && mpireq::is_builtin_datatype_v<T> == has('b') &&
         mpireq::is_integer_datatype_v<T> == has('i') &&
         mpireq::is_floating_point_datatype_v<T> == has('f') &&
         mpireq::is_logical_datatype_v<T> == has('l') &&
         mpireq::is_complex_datatype_v<T> == has('c') &&
         mpireq::is_byte_datatype<T>::value == has('y');
}

static_assert(traits_are<const volatile std::size_t>("mbi") && traits_are<std::int8_t>("mbi"));
static_assert(traits_are<Wide>("mbi") && traits_are<char32_t>("mbi"));
static_assert(traits_are<long double>("mbf") && traits_are<Metres>("mbf"));
static_assert(traits_are<bool>("mbl") && traits_are<std::byte>("mby"));
static_assert(traits_are<std::complex<float>>("mbc"));
static_assert(traits_are<char>("mb") && traits_are<wchar_t>("mb"));
static_assert(traits_are<std::pair<long, int>>("mb") && traits_are<std::pair<int, long>>("m"));
static_assert(traits_are<const Particle[2][3]>("m") && traits_are<Strided>("m"));
static_assert(traits_are<int*>("") && traits_are<int&>("") && traits_are<void>(""));
static_assert(traits_are<std::string>("") && traits_are<Undescribed>(""));
static_assert(traits_are<WithPointer>("") && traits_are<std::tuple<int&>>(""));
static_assert(traits_are<std::array<std::pair<int, char*>, 2>>(""));

}  // namespace cases
