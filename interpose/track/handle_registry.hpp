// What each handle stands for, whatever its kind.
//
// Live requests are looked up in nearly every call, and their values lie close together, so they
// have an index of their own: handle_table.hpp. Other values are scattered, and are hashed.
#pragma once

#include "interpose/track/intern_table.hpp"

namespace mpireq::track {

// The first three are in the order of state::Object.
enum class HandleKind : std::uint8_t {
  communicator,
  window,
  file,
  datatype,
  group,
  op,
  info,
  errhandler,
  session,
  message,
  token
};

// One for each kind and value, for ever, since MPI recycles values. Each kind has a type of its
// own.
struct HandleRecord : Interned {
  HandleKind kind{};
};

class HandleRegistry {
 public:
  template <class Record>
  Record* find(std::uint64_t handle, HandleKind kind = Record::own_kind) const {
    return static_cast<Record*>(records_.find(handle, of_kind(kind)));
  }

  // Adds an empty record if there is none.
  template <class Record>
  Record& at(std::uint64_t handle, HandleKind kind = Record::own_kind) {
    return static_cast<Record&>(records_.intern(handle, of_kind(kind), [&] {
      HandleRecord* record = new Record();
      record->kind = kind;
      return record;
    }));
  }

 private:
  struct of_kind {
    explicit of_kind(HandleKind kind) : wanted(kind) {}
    bool operator()(const HandleRecord& record) const { return record.kind == wanted; }
    HandleKind wanted;
  };

  InternTable<HandleRecord, 15> records_;
};

inline constinit HandleRegistry handle_registry;

}  // namespace mpireq::track
