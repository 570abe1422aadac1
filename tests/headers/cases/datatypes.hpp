// Every mapped type goes to the other rank and back; the arithmetic ones are reduced.
#pragma once

#include <sys/mman.h>

#include <latch>
#include <thread>

#include "expect.hpp"
#include "types.hpp"

namespace cases {

using mpireq::datatype_of;

inline std::string name_of(MPI_Datatype datatype) {
  std::array<char, MPI_MAX_OBJECT_NAME> name{};
  int length = 0;
  MPI_Type_get_name(datatype, name.data(), &length);
  return name.data();
}

// Three elements, so that a wrong extent shows too.
template <class T>
void round_trip(const T& first, const T& second) {
  MPI_Aint lower = 0;
  MPI_Aint extent = 0;
  MPI_Type_get_extent(datatype_of<T>(), &lower, &extent);
  EXPECT(lower == 0 && extent == MPI_Aint{sizeof(T)});
  EXPECT(datatype_of<const volatile T>() == datatype_of<T>());

  const std::array<T, 3> sent{first, second, first};
  std::array<T, 3> received{second, first, second};
  if (rank() == 0) mpireq::wait(mpireq::isend(sent, 1, 0, MPI_COMM_WORLD));
  mpireq::wait(mpireq::irecv(received, peer(), 0, MPI_COMM_WORLD));
  if (rank() == 1) mpireq::wait(mpireq::isend(received, 0, 0, MPI_COMM_WORLD));
  EXPECT(received == sent);
}

template <class T>
T reduced(const T& mine, MPI_Op operation) {
  T result{};
  MPI_Allreduce(&mine, &result, 1, datatype_of<T>(), operation, MPI_COMM_WORLD);
  return result;
}

template <class... Types>
void numbers() {
  const auto number = []<class T>(T high, T low) {
    round_trip(high, low);
    if constexpr (mpireq::IntegerDatatype<T> || mpireq::FloatingPointDatatype<T>) {
      EXPECT(reduced(rank() == 0 ? T(high / 2) : T(3), MPI_SUM) == T(high / 2 + 3));
      EXPECT(name_of(datatype_of<T>()).starts_with("MPI_UNSIGNED") == std::is_unsigned_v<T>);
    }
  };
  (number(std::numeric_limits<Types>::max(), std::numeric_limits<Types>::lowest()), ...);
}

template <class... Types>
void complex_numbers() {
  const auto number = []<class T>(std::complex<T> value) {
    round_trip(value, -value);
    EXPECT(reduced(value, MPI_PROD) == std::complex<T>(-3, 4));
  };
  (number(std::complex<Types>(1, 2)), ...);
}

template <class... Types>
void located() {
  const auto pair = []<class T>(std::pair<T, int> mine) {
    round_trip(std::pair{T(-1), 70000}, std::pair{T(2), -5});
    EXPECT(reduced(mine, MPI_MINLOC) == std::pair{T(4), 1});
  };
  (pair(std::pair{Types(5 - rank()), rank()}), ...);
}

inline void predefined_types() {
  numbers<char, signed char, unsigned char, wchar_t, char8_t, char16_t, char32_t, short,
          unsigned short, int, unsigned, long, unsigned long, long long, unsigned long long, float,
          double, long double, std::size_t, std::ptrdiff_t, std::int8_t, std::uint64_t>();
  complex_numbers<float, double, long double>();
  located<float, double, long double, short, int, long>();
  round_trip(true, false);
  EXPECT(reduced(rank() == 1, MPI_LOR) && !reduced(rank() == 1, MPI_LAND));
  round_trip(std::byte{0xf0}, std::byte{1});
  EXPECT(reduced(std::byte(1 + rank()), MPI_BOR) == std::byte{3});
  round_trip(plain_one, plain_limit);
  round_trip(Small{200}, Small{1});
  round_trip(Wide{INT64_MIN}, Wide{1});
  EXPECT(reduced(Metres{1.5}, MPI_SUM) == Metres{3});
}

inline void derived_types() {
  const Particle one{'a', {1, 2, 3}, Small{4}};
  const Particle two{'b', {5, 6, 7}, Small{8}};
  round_trip(one, two);
  round_trip(Charged{one, {1, 2}}, Charged{two, {3, 4}});
  round_trip(Boxed(one), Boxed(two));
  round_trip(std::pair{1.5, 'x'}, std::pair{2.5, 'y'});
  round_trip(std::tuple{'x', std::array{one, two}, std::tuple{true, std::pair{1.5F, 2}}},
             std::tuple{'y', std::array{two, one}, std::tuple{false, std::pair{2.5F, 3}}});
  round_trip(std::tuple{1, std::tuple{}, std::array<int, 0>{}},
             std::tuple{2, std::tuple{}, std::array<int, 0>{}});

  const short grid[2][2][3] = {{{1}, {2}}, {{3}, {4, 5, 6}}};
  short copy[2][2][3] = {};
  auto send = mpireq::send_init(grid, peer(), 0, MPI_COMM_WORLD);
  send.start();
  EXPECT(mpireq::wait(mpireq::irecv(copy, peer(), 0, MPI_COMM_WORLD)).count(MPI_SHORT) == 12U);
  EXPECT(copy[1][1][2] == 6 && copy[0][1][0] == 2);

  EXPECT(name_of(datatype_of<const Particle>()) == "cases::Particle");
  EXPECT(name_of(datatype_of<std::pair<double, char>>()) == "std::pair<double, char>");
  using Long = std::tuple<Charged, Charged, Charged, Charged, Charged, Charged, Charged, Charged>;
  EXPECT(name_of(datatype_of<Long>()).ends_with("..."));
}

inline void built_once() {
  std::array<MPI_Datatype, 4> seen{};
  std::latch gate(seen.size());
  std::vector<std::jthread> threads;
  threads.reserve(seen.size());
  for (MPI_Datatype& datatype : seen) {
    threads.emplace_back([&] {
      gate.arrive_and_wait();
      datatype = datatype_of<std::array<Strided, 2>>();
    });
  }
  threads.clear();
  EXPECT(Strided::builds == 1 && seen == std::array{seen[0], seen[0], seen[0], seen[0]});

  std::array<Strided, 2> received{};
  const auto send =
      mpireq::isend(std::vector<Strided>(2, {{1, 2, 3, 4}}), peer(), 0, MPI_COMM_WORLD);
  mpireq::wait(mpireq::irecv(received, peer(), 0, MPI_COMM_WORLD));
  EXPECT(received[1].values == std::array{1, 0, 3, 0});
}

// Cut to an int, this count would be 1. The pages are never touched.
inline void large_count() {
  constexpr std::size_t count = (std::size_t{1} << 32U) + 1;
  void* pages = mmap(nullptr, count, PROT_READ | PROT_WRITE,
                     MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
  EXPECT(pages != MAP_FAILED);
  const std::span buffer(static_cast<char*>(pages), count);
#if MPI_VERSION >= 4
  const auto send = mpireq::isend(std::string("abc"), peer(), 0, MPI_COMM_WORLD);
  EXPECT(mpireq::wait(mpireq::irecv(buffer, peer(), 0, MPI_COMM_WORLD)).count(MPI_CHAR) == 3U);
  EXPECT(buffer[2] == 'c');
#else
  EXPECT(refusal([&] { mpireq::wait(mpireq::irecv(buffer, 0, 0, MPI_COMM_SELF)); }) ==
         MPI_ERR_COUNT);
  EXPECT(refusal([&] { mpireq::wait(mpireq::isend(buffer, 0, 0, MPI_COMM_SELF)); }) ==
         MPI_ERR_COUNT);
#endif
  munmap(pages, count);
}

inline void datatypes() {
  predefined_types();
  derived_types();
  built_once();
  large_count();
}

}  // namespace cases
