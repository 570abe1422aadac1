#include "interpose/check_mode/recipe.hpp"

#include <array>

#include "interpose/check_mode/layer.hpp"

namespace mpireq::check_mode {
namespace {

struct Envelope {
  int combiner = MPI_COMBINER_NAMED;
  // Of the integers, addresses, types and large counts.
  std::array<std::conditional_t<(MPI_VERSION >= 4), MPI_Count, int>, 4> sizes{};
};

Envelope envelope_of(MPI_Datatype type) {
  Envelope envelope;
  auto& [combiner, sizes] = envelope;
#if MPI_VERSION >= 4
  library.Type_get_envelope_c(type, sizes.data(), &sizes[1], &sizes[3], &sizes[2], &combiner);
#else
  library.Type_get_envelope(type, sizes.data(), &sizes[1], &sizes[2], &combiner);
#endif
  return envelope;
}

bool makes_basic(int combiner) {
  return combiner == MPI_COMBINER_NAMED || combiner == MPI_COMBINER_F90_REAL ||
         combiner == MPI_COMBINER_F90_COMPLEX || combiner == MPI_COMBINER_F90_INTEGER;
}

}  // namespace

bool Recipe::is_basic() const { return makes_basic(combiner); }

Recipe::Recipe(MPI_Datatype type) {
  const auto [made_by, sizes] = envelope_of(type);
  combiner = made_by;
  if (is_basic()) return;
  std::vector<int> integers(sizes[0]);
  std::vector<MPI_Aint> addresses(sizes[1]);
  std::vector<MPI_Count> large(sizes[3]);
  types.resize(sizes[2]);
#if MPI_VERSION >= 4
  library.Type_get_contents_c(type, sizes[0], sizes[1], sizes[3], sizes[2], integers.data(),
                              addresses.data(), large.data(), types.data());
#else
  library.Type_get_contents(type, sizes[0], sizes[1], sizes[2], integers.data(), addresses.data(),
                            types.data());
#endif
  numbers.assign(integers.begin(), integers.end());
  numbers.insert(numbers.end(), addresses.begin(), addresses.end());
  // Only in the two array types do integers come before large counts, and also after.
  const int before = combiner == MPI_COMBINER_SUBARRAY ? 1
                     : combiner == MPI_COMBINER_DARRAY ? 3
                                                       : 0;
  numbers.insert(numbers.begin() + before, large.begin(), large.end());
}

Recipe::~Recipe() {
  for (MPI_Datatype& type : types) {
    if (!makes_basic(envelope_of(type).combiner)) library.Type_free(&type);
  }
}

}  // namespace mpireq::check_mode
