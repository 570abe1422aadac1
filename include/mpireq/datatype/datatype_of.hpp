// From a mapping to a datatype that is ready to use.
#ifndef MPIREQ_DATATYPE_DATATYPE_OF_HPP
#define MPIREQ_DATATYPE_DATATYPE_OF_HPP

#include <type_traits>

#include "derived.hpp"
#include "traits.hpp"

namespace mpireq {

// The datatype whose extent is sizeof(T). It is committed, and not the caller's to free.
template <class T>
[[nodiscard]] MPI_Datatype datatype_of() {
  using Plain = std::remove_cv_t<T>;
  if constexpr (requires { Mapping<Plain>::size; }) {
    static_assert(Mapping<Plain>::size == sizeof(Plain),
                  "mpireq: this type borrows the Mapping of a type of another size; name its "
                  "members with MPIREQ_STRUCT(Type, member, ...) instead");
  }
  if constexpr (BuiltinDatatype<Plain>) {
    return Mapping<Plain>::predefined();
  } else if constexpr (detail::Created<Plain>) {
    detail::Derived& derived = detail::derived_of<Plain>;
    if (!derived.ready.load(std::memory_order_acquire)) {
      detail::build(derived, &Mapping<Plain>::create, sizeof(Plain), detail::signature<Plain>());
    }
    return derived.datatype;
  } else {
    constexpr bool address = std::is_pointer_v<Plain> || std::is_member_pointer_v<Plain> ||
                             std::is_null_pointer_v<Plain> || std::is_reference_v<Plain>;
    static_assert(!address,
                  "mpireq: a pointer or reference means nothing in another process; send what it "
                  "points to, as in std::span(pointer, count)");
    static_assert(address,
                  "mpireq: this type has no MPI datatype; name its members with "
                  "MPIREQ_STRUCT(Type, member, ...), or specialise mpireq::Mapping");
    return MPI_DATATYPE_NULL;
  }
}

}  // namespace mpireq

#endif
