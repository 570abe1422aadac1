#include "interpose/check_mode/type_signature.hpp"

#include <optional>
#include <unordered_map>

#include "interpose/check_mode/basic_types.hpp"
#include "interpose/check_mode/layer.hpp"
#include "interpose/check_mode/mutex.hpp"
#include "interpose/check_mode/type_contents.hpp"
#include "interpose/mpi/objects.hpp"
#include "interpose/runtime/hash.hpp"
#include "interpose/runtime/never_destroyed.hpp"
#include "interpose/track/arena.hpp"
#include "report/format/rank_messages.hpp"

namespace mpireq::check_mode {
namespace {

constexpr std::size_t most_signatures = 1024;
constexpr std::size_t most_handles = 4096;
constexpr int most_constructors = 256;  // looked into for one datatype

std::uint64_t size_of(MPI_Datatype type) {
  MPI_Count size = 0;
  library.Type_size_x(type, &size);
  return std::max<MPI_Count>(size, 0);
}

// Returns false when the rest is not known, or there is no room for it.
bool append(Stretches& whole, const Stretches& part, std::uint64_t bytes) {
  for (std::size_t index = 0; bytes > 0; index = (index + 1) % part.size()) {
    const Stretch next{part[index].type, part.size() == 1 ? bytes : part[index].bytes};
    if (!whole.empty() && whole.back().type == next.type) {
      whole.back().bytes += next.bytes;
    } else {
      whole.push_back(whole.size() + 1 < format::most_stretches ? next : Stretch{"", 1});
    }
    if (whole.back().type.empty()) return false;
    bytes -= std::min(bytes, next.bytes);
  }
  return true;
}

// Only a struct mixes types. Every other constructor repeats the one that it was given.
Stretches stretches_of(MPI_Datatype type, int& constructors_left) {
  const TypeContents contents(type);
  if (contents.types.empty()) return basic_stretches(type, size_of(type));
  if (--constructors_left < 0) return {{"", 1}};
  if (contents.types.size() == 1) return stretches_of(contents.types[0], constructors_left);
  Stretches whole;
  for (std::size_t member = 0; member < contents.types.size(); ++member) {
    const std::uint64_t bytes = contents.numbers.at(member + 1) * size_of(contents.types[member]);
    if (bytes > 0 && !append(whole, stretches_of(contents.types[member], constructors_left), bytes))
      break;
  }
  return whole;
}

struct Known {
  TypeSignature type;
  std::optional<std::uint32_t> generation;  // a derived type's handle may get a new meaning
};

constinit Mutex cache_mutex;
auto&& by_handle = runtime::NeverDestroyed<std::unordered_map<std::uint64_t, Known>>().value;
auto&& signatures =
    runtime::NeverDestroyed<std::unordered_map<std::uint64_t, const state::Signature*>>().value;

const state::Signature* intern(Stretches stretches) {
  if (stretches.empty() || stretches[0].type.empty()) return nullptr;
  if (stretches.size() == 1) stretches[0].bytes = 1;  // so that all of one basic type share it
  std::uint64_t key = 0;
  for (const Stretch& each : stretches) key = runtime::hash(key, each.type, each.bytes);
  if (const auto known = signatures.find(key); known != signatures.end()) return known->second;
  if (stretches.size() > 1 && signatures.size() >= most_signatures) {
    track::note("over 1,024 type signatures were used: type-mismatch skips further mixed ones");
    return nullptr;
  }
  auto* copy = track::arena.allocate<state::Stretch>(stretches.size());
  for (std::size_t index = 0; index < stretches.size(); ++index) {
    track::assign(copy[index].name, stretches[index].type);
    copy[index].bytes = stretches[index].bytes;
  }
  auto* signature = track::arena.allocate<state::Signature>();
  *signature = {track::Arena::publish(copy), static_cast<std::uint32_t>(stretches.size())};
  return signatures[key] = track::Arena::publish(signature);
}

}  // namespace

TypeSignature signature_of(MPI_Datatype type) {
  const std::uint32_t generation = track::object_generation;
  std::unique_lock lock(cache_mutex);
  const auto known = by_handle.find(handle_bits(type));
  if (known != by_handle.end() && known->second.generation.value_or(generation) == generation) {
    return known->second.type;
  }
  lock.unlock();
  const state::Datatype* valid = mpi::datatype_of(type);
  if (!valid || valid->size == 0) return {};
  int constructors_left = most_constructors;
  Stretches stretches = stretches_of(type, constructors_left);
  const bool predefined = constructors_left == most_constructors && mpi::is_predefined(type);

  lock.lock();
  if (by_handle.size() >= most_handles) by_handle.clear();
  const TypeSignature found{intern(std::move(stretches)), valid->size};
  by_handle[handle_bits(type)] = {found, predefined ? std::nullopt : std::optional(generation)};
  return found;
}

}  // namespace mpireq::check_mode
