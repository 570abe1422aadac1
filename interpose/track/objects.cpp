#include "interpose/track/objects.hpp"

#include <array>
#include <mutex>
#include <vector>

#include "interpose/runtime/hash.hpp"
#include "interpose/track/arena.hpp"
#include "interpose/track/rank.hpp"
#include "interpose/track/windows.hpp"

namespace mpireq::track {
namespace {

struct Occurrences : Interned {
  std::atomic<std::uint64_t> count;
};

struct CommunicatorHandle : ObjectHandle {
  std::atomic<Communicator*> object;
};

struct GroupEntry : Interned {
  state::Group group;
};
struct Datatype : state::Datatype, Interned {};

constexpr std::size_t most_datatypes = 16'384;

InternTable<GroupEntry, 8> groups;
InternTable<Occurrences, 8> occurrences;
InternTable<Datatype, 10> datatype_records;
std::atomic<std::uint32_t> communicator_count;
std::atomic<std::uint32_t> datatype_count;

// A request may outlive its communicator, so the last few that were freed keep their records.
std::array<std::atomic<Communicator*>, 1024> freed;
std::atomic<std::size_t> freed_count;

std::atomic<Communicator*>& object_of(std::uint64_t handle, state::Object object) {
  return handle_registry.at<CommunicatorHandle>(handle, static_cast<HandleKind>(object)).object;
}

void describe(DatatypeHandle& record, const state::Datatype* description) {
  record.hash_state = DatatypeHandle::HashState::none;
  record.description = description;
  handles_changed();
  if (!checking) return;
  const std::lock_guard lock(datatype_mutex);
  record.layout.reset();
  record.signature.reset();
}

std::uint64_t runs_hash(std::span<const state::RankRun> runs) {
  std::uint64_t key = 0;
  for (const auto& run : runs) key = runtime::hash(key, run.first, run.stride, run.count);
  return key;
}

std::vector<state::RankRun> runs_of(std::span<const int> ranks) {
  std::vector<state::RankRun> runs;
  for (const int rank : ranks) {
    state::RankRun* last = runs.empty() ? nullptr : &runs.back();
    const bool alike = last && (last->first < 0) == (rank < 0);
    if (alike && last->count == 1) last->stride = rank - last->first;
    if (alike && rank == last->first + std::int64_t{last->stride} * last->count) {
      ++last->count;
    } else {
      runs.push_back({rank, 0, 1});
    }
  }
  return runs;
}

}  // namespace

int Communicator::world_rank(int peer) const {
  if (peer == format::any || peer == format::proc_null) return peer;
  if (peer < 0) return format::outside;
  for (const state::RankRun& run : std::span(peers().runs, peers().run_count)) {
    if (peer < run.count) return run.first + peer * run.stride;
    peer -= run.count;
  }
  return format::outside;
}

state::Group intern_group(std::span<const int> world_ranks) {
  const std::vector<state::RankRun> runs = runs_of(world_ranks);
  const auto make = [&] {
    auto* copy = arena.allocate<state::RankRun>(runs.size());
    std::ranges::copy(runs, copy);
    return new GroupEntry{{},
                          {Arena::publish(copy), static_cast<std::uint32_t>(runs.size()),
                           static_cast<std::int32_t>(world_ranks.size())}};
  };
  return groups.intern(runs_hash(runs), make).group;
}

std::uint64_t group_hash(const state::Group& group) {
  return runs_hash({group.runs, group.run_count});
}

std::uint64_t occurrence(std::uint64_t key) {
  return occurrences.intern(key, [] { return new Occurrences(); }).count++;
}

Communicator& new_communicator() {
  Communicator* old = freed[freed_count % freed.size()].exchange(nullptr);
  return old ? *new (old) Communicator() : *Arena::publish(arena.allocate<Communicator>());
}

void register_communicator(std::uint64_t handle, Communicator& communicator) {
  communicator.serial = ++communicator_count;
  object_of(handle, communicator.object) = &communicator;
  handles_changed();
}

Communicator* find_communicator(state::Object object, std::uint64_t handle) {
  auto* record = handle_registry.find<CommunicatorHandle>(handle, static_cast<HandleKind>(object));
  return record ? record->object.load() : nullptr;
}

void forget_communicator(std::uint64_t handle, Communicator& communicator) {
  Communicator* expected = &communicator;
  object_of(handle, communicator.object).compare_exchange_strong(expected, nullptr);
  if (communicator.window) retire_window(*std::exchange(communicator.window, nullptr));
  freed[freed_count++ % freed.size()] = &communicator;
  handles_changed();
}

DatatypeHandle& register_datatype(std::uint64_t handle, std::string_view name, std::uint64_t size) {
  // A program that names each of its short-lived types anew must not fill the state.
  if (datatype_count >= most_datatypes && !datatype_records.find(runtime::hash(name, size))) {
    name = "";
  }
  const Datatype* record = Arena::publish(&datatype_records.intern(runtime::hash(name, size), [&] {
    auto* made = arena.allocate<Datatype>();
    made->serial = ++datatype_count;
    made->size = size;
    assign(made->name, name);
    return made;
  }));
  DatatypeHandle& entry = handle_registry.at<DatatypeHandle>(handle);
  describe(entry, record);
  return entry;
}

void release_datatype(std::uint64_t handle) {
  auto* record = handle_registry.find<DatatypeHandle>(handle);
  if (record && record->references <= 1) describe(*record, nullptr);
}

ObjectHandle& object_handle(HandleKind kind, std::uint64_t handle) {
  if (kind < HandleKind::datatype) return handle_registry.at<CommunicatorHandle>(handle, kind);
  if (kind == HandleKind::datatype) return handle_registry.at<DatatypeHandle>(handle);
  return handle_registry.at<ObjectHandle>(handle, kind);
}

}  // namespace mpireq::track
