// Builds each derived datatype once, and frees them all at MPI_Finalize.
#ifndef MPIREQ_DATATYPE_DERIVED_HPP
#define MPIREQ_DATATYPE_DERIVED_HPP

#include <atomic>
#include <cstddef>
#include <mutex>
#include <utility>

#include "../error.hpp"
#include "name.hpp"

namespace mpireq {
namespace detail {

// One for each C++ type. Constant-initialised and without a destructor, as is the list below, since
// MPI_Finalize may be called from the destructor of any static object.
struct Derived {
  std::atomic<bool> ready{false};  // released after `datatype` is written, acquired before reading
  MPI_Datatype datatype{};
  Derived* next = nullptr;
};

template <class T>
inline constinit Derived derived_of;

struct DerivedList {
  std::recursive_mutex mutex;  // a type builds its members' types
  Derived* newest = nullptr;
  bool hooked = false;
};

inline constinit DerivedList derived_list;

}  // namespace detail

// Frees the derived datatypes; they are built again when asked for. MPI_Finalize calls this. A
// program that uses only MPI Sessions calls it before its last MPI_Session_finalize.
inline void free_datatypes() noexcept {
  auto& list = detail::derived_list;
  const std::lock_guard lock(list.mutex);
  for (; list.newest != nullptr; list.newest = list.newest->next) {
    list.newest->ready.store(false, std::memory_order_relaxed);
    MPI_Type_free(&list.newest->datatype);
  }
}

namespace detail {

// MPI_Finalize begins by deleting the attributes of MPI_COMM_SELF, which sessions do not have.
inline void free_at_finalize() {
  int initialized = 0;
  MPI_Initialized(&initialized);
  if (derived_list.hooked || initialized == 0 || finalized()) return;
  const auto deleted = [](MPI_Comm /*comm*/, int /*key*/, void* /*value*/, void* /*state*/) -> int {
    free_datatypes();
    return MPI_SUCCESS;
  };
  int key = MPI_KEYVAL_INVALID;
  check(MPI_Comm_create_keyval(MPI_COMM_NULL_COPY_FN, deleted, &key, nullptr),
        "MPI_Comm_create_keyval");
  check(MPI_Comm_set_attr(MPI_COMM_SELF, key, nullptr), "MPI_Comm_set_attr");
  derived_list.hooked = true;
  MPI_Comm_free_keyval(&key);  // the attribute keeps it alive
}

// Frees a datatype at the end of a scope.
struct Owned {
  explicit Owned(MPI_Datatype owned) : datatype(owned) {}
  Owned(const Owned&) = delete;
  Owned& operator=(const Owned&) = delete;
  ~Owned() {
    if (datatype != MPI_DATATYPE_NULL) MPI_Type_free(&datatype);
  }
  MPI_Datatype datatype;
};

inline void build(Derived& derived, MPI_Datatype (*create)(), std::size_t extent,
                  const char* type_signature) {
  const std::lock_guard lock(derived_list.mutex);
  if (derived.ready.load(std::memory_order_relaxed)) return;
  free_at_finalize();
  const Owned layout(create());
  Owned result(MPI_DATATYPE_NULL);
  check(
      MPI_Type_create_resized(layout.datatype, 0, static_cast<MPI_Aint>(extent), &result.datatype),
      "MPI_Type_create_resized");
  check(MPI_Type_set_name(result.datatype, datatype_name(type_signature).c_str()),
        "MPI_Type_set_name");
  check(MPI_Type_commit(&result.datatype), "MPI_Type_commit");
  derived.datatype = std::exchange(result.datatype, MPI_DATATYPE_NULL);
  derived.next = std::exchange(derived_list.newest, &derived);
  derived.ready.store(true, std::memory_order_release);
}

}  // namespace detail
}  // namespace mpireq

#endif
