// Structs, described by naming their members.
#ifndef MPIREQ_DATATYPE_STRUCT_HPP
#define MPIREQ_DATATYPE_STRUCT_HPP

#include <cstddef>
#include <type_traits>

#include "composite.hpp"

// Global, so that argument-dependent lookup finds a description at global scope, as well as one in
// the struct's namespace or among its friends.
template <class T>
struct mpireq_struct_tag {};

namespace mpireq {
namespace detail {

template <class Member, class Class>
std::type_identity<Member> member_type(Member Class::*);

template <auto Pointer>
using MemberType = typename decltype(member_type(Pointer))::type;

template <auto Pointer>
struct Member {};

template <auto Pointer, auto... Pointers>
inline constexpr int mentions = (int{std::is_same_v<Member<Pointer>, Member<Pointers>>} + ...);

template <class T, auto... Pointers>
struct StructMapping {
  using Elements = Parts<MemberType<Pointers>...>;
  static constexpr std::size_t size = sizeof(T);

  static MPI_Datatype create() {
    static_assert(((mentions<Pointers, Pointers...> == 1) && ...),
                  "mpireq: MPIREQ_STRUCT names a member twice; name each once");
    static_assert(
        (std::is_convertible_v<decltype(Pointers), MemberType<Pointers> T::*> && ...),
        "mpireq: a member of a virtual base has no fixed offset; copy it to a plain struct");
    const Specimen<T> specimen;
    return specimen.template create_struct<MemberType<Pointers>...>((*specimen).*Pointers...);
  }
};

template <class T>
using Description = decltype(mpireq_describe(mpireq_struct_tag<T>{}));

template <class T>
concept Described = std::is_class_v<T> && requires {
  typename Description<T>;
};

}  // namespace detail

template <detail::Described T>
struct Mapping<T> : detail::Description<T> {};

}  // namespace mpireq

// MPIREQ_STRUCT(Particle, position, mass); after the struct, or with `friend` before it inside.
#define MPIREQ_STRUCT(Type, ...)                                                \
  constexpr auto mpireq_describe [[maybe_unused]] (::mpireq_struct_tag<Type>) { \
    return ::mpireq::detail::StructMapping<Type MPIREQ_DETAIL_SCAN(             \
        MPIREQ_DETAIL_MEMBERS(Type, __VA_ARGS__))>{};                           \
  }                                                                             \
  static_assert(true)

// A macro cannot call itself, so each step leaves the next for a later scan: enough for 256
// members.
#define MPIREQ_DETAIL_MEMBERS(Type, member, ...) \
  , &Type::member __VA_OPT__(MPIREQ_DETAIL_LATER MPIREQ_DETAIL_CALL(Type, __VA_ARGS__))
#define MPIREQ_DETAIL_LATER() MPIREQ_DETAIL_MEMBERS
#define MPIREQ_DETAIL_CALL ()
#define MPIREQ_DETAIL_SCAN(...) MPIREQ_DETAIL_64(MPIREQ_DETAIL_64(MPIREQ_DETAIL_64(__VA_ARGS__)))
#define MPIREQ_DETAIL_64(...) \
  MPIREQ_DETAIL_16(MPIREQ_DETAIL_16(MPIREQ_DETAIL_16(MPIREQ_DETAIL_16(__VA_ARGS__))))
#define MPIREQ_DETAIL_16(...) \
  MPIREQ_DETAIL_4(MPIREQ_DETAIL_4(MPIREQ_DETAIL_4(MPIREQ_DETAIL_4(__VA_ARGS__))))
#define MPIREQ_DETAIL_4(...) \
  MPIREQ_DETAIL_1(MPIREQ_DETAIL_1(MPIREQ_DETAIL_1(MPIREQ_DETAIL_1(__VA_ARGS__))))
#define MPIREQ_DETAIL_1(...) __VA_ARGS__

#endif
