// Arrays, pairs and tuples of mapped types.
#ifndef MPIREQ_DATATYPE_COMPOSITE_HPP
#define MPIREQ_DATATYPE_COMPOSITE_HPP

#include <array>
#include <climits>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <tuple>
#include <utility>

#include "datatype_of.hpp"
#include "predefined.hpp"

namespace mpireq {
namespace detail {

inline MPI_Datatype create_contiguous(int count, MPI_Datatype element) {
  MPI_Datatype result = MPI_DATATYPE_NULL;
  check(MPI_Type_contiguous(count, element, &result), "MPI_Type_contiguous");
  return result;
}

template <class Array, class T, std::size_t N>
struct ArrayMapping {
  using Elements = Parts<T>;
  static constexpr std::size_t size = sizeof(Array);

  static MPI_Datatype create() {
    static_assert(N <= INT_MAX,
                  "mpireq: this array is too long for one datatype; send its elements");
    return create_contiguous(static_cast<int>(N), datatype_of<T>());
  }
};

// Room for a T that is never constructed or read: only its members' addresses are taken. So a type
// needs no default constructor, and may be larger than the stack.
template <class T>
class Specimen {
 public:
  Specimen() = default;
  Specimen(const Specimen&) = delete;
  Specimen& operator=(const Specimen&) = delete;
  ~Specimen() { std::allocator<T>().deallocate(object_, 1); }

  T& operator*() const { return *object_; }

  // `Types` are the members' declared types, so that a reference is refused.
  template <class... Types>
  [[nodiscard]] MPI_Datatype create_struct(const Types&... members) const {
    constexpr int count = sizeof...(Types);
    if constexpr (count == 0) {
      return create_contiguous(0, MPI_BYTE);
    } else {
      const std::array<MPI_Datatype, count> datatypes{datatype_of<Types>()...};
      const std::array<MPI_Aint, count> offsets{offset_of(std::addressof(members))...};
      std::array<int, count> lengths{};
      lengths.fill(1);
      MPI_Datatype result = MPI_DATATYPE_NULL;
      check(
          MPI_Type_create_struct(count, lengths.data(), offsets.data(), datatypes.data(), &result),
          "MPI_Type_create_struct");
      return result;
    }
  }

 private:
  template <class Member>
  MPI_Aint offset_of(Member* member) const {
    return static_cast<MPI_Aint>(reinterpret_cast<std::uintptr_t>(member) -
                                 reinterpret_cast<std::uintptr_t>(object_));
  }

  T* object_ = std::allocator<T>().allocate(1);
};

template <class Tuple, class... Types>
struct TupleMapping {
  using Elements = Parts<Types...>;
  static constexpr std::size_t size = sizeof(Tuple);

  static MPI_Datatype create() {
    const Specimen<Tuple> specimen;
    return std::apply(
        [&](auto&... members) { return specimen.template create_struct<Types...>(members...); },
        *specimen);
  }
};

}  // namespace detail

template <class T, std::size_t N>
struct Mapping<T[N]> : detail::ArrayMapping<T[N], T, N> {};

template <class T, std::size_t N>
struct Mapping<std::array<T, N>> : detail::ArrayMapping<std::array<T, N>, T, N> {};

template <class First, class Second>
struct Mapping<std::pair<First, Second>>
    : detail::TupleMapping<std::pair<First, Second>, First, Second> {};

template <class... Types>
struct Mapping<std::tuple<Types...>> : detail::TupleMapping<std::tuple<Types...>, Types...> {};

}  // namespace mpireq

#endif
