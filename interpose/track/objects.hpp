// Communicators, windows, files and datatypes, by handle.
#pragma once

#include <cstdint>
#include <span>
#include <string_view>

#include <memory>
#include <optional>

#include "interpose/runtime/mutex.hpp"
#include "interpose/track/buffers/footprint.hpp"
#include "interpose/track/handle_registry.hpp"
#include "interpose/track/signature_hash.hpp"
#include "interpose/track/sites.hpp"
#include "report/format/state_layout.hpp"

namespace mpireq::track {

class CollectiveLog;
struct Window;

struct Communicator : state::Communicator {
  CollectiveLog* log = nullptr;
  bool order_unknown = false;  // its further collectives cannot be paired with other ranks'

  bool is_logged = false;
  int rank = 0;  // ours
  // In its topology, for neighbourhood collectives.
  int sources = 0;
  int destinations = 0;
  Window* window = nullptr;  // if it is one

  // The group that peers and roots are ranks of.
  const state::Group& peers() const { return remote.size > 0 ? remote : local; }
  // Passes `any` and `proc_null` through; `outside` for a rank that is not in it.
  int world_rank(int peer) const;
};

// Changes when a handle may have a new meaning, so that what was found for it must be found again.
inline constinit Relaxed<std::uint32_t> object_generation;

inline void handles_changed() { object_generation.atomic().fetch_add(1); }

// The life of a handle of any kind but a request. MPI may give the program one value many times.
struct ObjectHandle : HandleRecord {
  std::atomic<std::int64_t> references;
  Relaxed<bool> was_made;                // in mpireq's sight
  Relaxed<bool> uncommitted;             // a datatype
  Relaxed<const state::Site*> made_by;   // null if the program need not free it
  Relaxed<const state::Site*> freed_by;  // null if MPI or a callback did that
  ObjectHandle* older = nullptr;         // among those that were made

  bool is_live() const { return references > 0; }
  bool is_stale() const { return was_made && !is_live(); }
};

ObjectHandle& object_handle(HandleKind kind, std::uint64_t handle);
inline constinit std::atomic<ObjectHandle*> newest_handle;

// Some may have been made or freed unseen, so none is known to be stale or leaked.
inline constinit Relaxed<bool> misses_handles;

// `world_ranks` holds `outside` for processes of other jobs. Equal groups share their storage.
state::Group intern_group(std::span<const int> world_ranks);
std::uint64_t group_hash(const state::Group& group);

// How many times this process has asked before with the same key.
std::uint64_t occurrence(std::uint64_t key);

// Fill the record in, then register it. The records of objects freed long ago are used again.
Communicator& new_communicator();
void register_communicator(std::uint64_t handle, Communicator& communicator);
Communicator* find_communicator(state::Object object, std::uint64_t handle);
void forget_communicator(std::uint64_t handle, Communicator& communicator);

// A datatype holds these stretches over and over. Neighbours differ in their basic type.
struct Signature {
  struct Stretch {
    std::string_view type;  // empty if not known
    std::uint64_t bytes = 0;
  };
  std::vector<Stretch> stretches;
  mutable std::uint32_t log_number = 0;
};

struct DatatypeHandle : ObjectHandle {
  static constexpr auto own_kind = HandleKind::datatype;
  // Null unless the handle is known to be valid. Datatypes of one name and size share it.
  std::atomic<const state::Datatype*> description;
  // Worked out when a collective first needs it. The thread that moves `hash_state` on from `none`
  // writes it, and others read it only once that is `ready`.
  enum class HashState : std::uint8_t { none, writing, ready };
  std::atomic<HashState> hash_state;
  SignatureHash hash;
  // Worked out when --check first needs them, with `datatype_mutex` held.
  std::unique_ptr<Layout> layout;
  std::optional<const Signature*> signature;
};

inline constinit runtime::Mutex datatype_mutex;

DatatypeHandle& register_datatype(std::uint64_t handle, std::string_view name, std::uint64_t size);
void release_datatype(std::uint64_t handle);

}  // namespace mpireq::track
