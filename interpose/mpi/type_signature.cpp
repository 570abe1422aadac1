// The basic types that a datatype stands for.
#include <mutex>
#include <unordered_map>

#include "interpose/mpi/type_contents.hpp"
#include "interpose/runtime/never_destroyed.hpp"

namespace mpireq::mpi {
namespace {

constexpr std::size_t most_signatures = 1024;
constexpr int most_constructors = 256;  // looked into for one datatype

using Stretch = track::Signature::Stretch;
using Stretches = std::vector<Stretch>;

// By the standard's names, whatever the program has renamed.
Stretches basic_stretches(MPI_Datatype type, std::uint64_t size) {
  // Synonyms, and the pairs that hold one type twice.
  constexpr std::pair<std::string_view, std::string_view> made_of[] = {
      {"MPI_LONG_LONG_INT", "MPI_LONG_LONG"},
      {"MPI_C_COMPLEX", "MPI_C_FLOAT_COMPLEX"},
      {"MPI_CXX_COMPLEX", "MPI_CXX_FLOAT_COMPLEX"},
      {"MPI_2INT", "MPI_INT"},
      {"MPI_2INTEGER", "MPI_INTEGER"},
      {"MPI_2REAL", "MPI_REAL"},
      {"MPI_2DOUBLE_PRECISION", "MPI_DOUBLE_PRECISION"},
      {"MPI_2COMPLEX", "MPI_COMPLEX"},
      {"MPI_2DOUBLE_COMPLEX", "MPI_DOUBLE_COMPLEX"},
  };
  // The pairs whose second member is an MPI_INT.
  constexpr std::string_view with_an_int[] = {"MPI_FLOAT_INT", "MPI_DOUBLE_INT", "MPI_LONG_INT",
                                              "MPI_SHORT_INT", "MPI_LONG_DOUBLE_INT"};
  const std::string_view name = predefined_name(type);
  for (const auto& [whole, part] : made_of) {
    if (name == whole) return {{part, size}};
  }
  if (std::ranges::count(with_an_int, name) == 0) return {{name, size}};
  return {{name.substr(0, name.rfind('_')), size - sizeof(int)}, {"MPI_INT", sizeof(int)}};
}

std::uint64_t size_of(MPI_Datatype type) {
  MPI_Count size = 0;
  real.Type_size_x(type, &size);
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

constexpr track::SignatureHash unknown_signature{.bytes = 1, .matches = state::matches::anything};

track::SignatureHash hash_of_basic(MPI_Datatype type, std::uint64_t size) {
  track::SignatureHash whole;
  for (const auto& [name, bytes] : basic_stretches(type, size)) {
    whole.append(track::SignatureHash::of_basic(runtime::hash(name), bytes));
    if (name == "MPI_BYTE") whole.matches |= state::matches::same_size;
    if (name == "MPI_PACKED" || name.empty()) whole.matches |= state::matches::anything;
  }
  if (const state::Datatype* known = datatype_of(type)) whole.basic_type = known->serial;
  return whole;
}

track::SignatureHash hash_of(MPI_Datatype type, int& constructors_left) {
  const std::uint64_t size = size_of(type);
  if (size == 0) return {};
  const TypeContents contents(type);
  if (contents.types.empty()) return hash_of_basic(type, size);
  if (--constructors_left < 0) return unknown_signature;
  track::SignatureHash whole;
  for (std::size_t member = 0; member < contents.types.size(); ++member) {
    const track::SignatureHash part = hash_of(contents.types[member], constructors_left);
    if (part.bytes == 0) continue;
    whole.append(part.repeated(contents.types.size() == 1 ? size / part.bytes
                                                          : contents.numbers.at(member + 1)));
  }
  return whole.bytes == size ? whole : unknown_signature;
}

auto&& signatures =
    runtime::NeverDestroyed<std::unordered_map<std::uint64_t, track::Signature>>().value;

const track::Signature* intern(Stretches stretches) {
  if (stretches.empty() || stretches[0].type.empty()) return nullptr;
  if (stretches.size() == 1) stretches[0].bytes = 1;  // so that all of one basic type share it
  std::uint64_t key = 0;
  for (const Stretch& each : stretches) key = runtime::hash(key, each.type, each.bytes);
  if (const auto known = signatures.find(key); known != signatures.end()) return &known->second;
  if (stretches.size() > 1 && signatures.size() >= most_signatures) {
    track::note("over 1,024 type signatures were used: type-mismatch skips further mixed ones");
    return nullptr;
  }
  return &(signatures[key] = {std::move(stretches)});
}

}  // namespace

track::SignatureHash signature_hash_of(MPI_Datatype type) {
  using enum track::DatatypeHandle::HashState;
  track::DatatypeHandle* record = record_of(type);
  if (!record) return unknown_signature;
  if (record->hash_state == ready) return record->hash;
  int constructors_left = most_constructors;
  const track::SignatureHash hash = hash_of(type, constructors_left);
  if (auto expected = none; record->hash_state.compare_exchange_strong(expected, writing)) {
    record->hash = hash;
    record->hash_state = ready;
  }
  return hash;
}

[[gnu::noinline]] const track::Signature* signature_of(MPI_Datatype type) {
  track::DatatypeHandle* record = record_of(type);
  const state::Datatype* valid = record ? record->description.load() : nullptr;
  if (!valid || valid->size == 0) return {};
  std::unique_lock lock(track::datatype_mutex);
  if (!record->signature) {
    lock.unlock();
    int constructors_left = most_constructors;
    Stretches stretches = stretches_of(type, constructors_left);
    lock.lock();
    record->signature = intern(std::move(stretches));
  }
  return *record->signature;
}

}  // namespace mpireq::mpi
