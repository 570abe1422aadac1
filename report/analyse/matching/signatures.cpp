#include "report/analyse/matching/signatures.hpp"

#include <algorithm>

namespace mpireq::analyse::matching {
namespace {

// Goes round and round a signature.
class Cursor {
 public:
  explicit Cursor(const format::Signature& signature) : stretches_(signature.stretches) {}

  std::string_view type() const { return stretches_[index_].type; }
  bool fits_anything() const { return type().empty() || type() == "MPI_PACKED"; }
  std::uint64_t left() const {
    return stretches_.size() == 1 ? UINT64_MAX - used_ : stretches_[index_].bytes - used_;
  }
  void advance(std::uint64_t bytes) {
    used_ += bytes;
    if (left() > 0) return;
    used_ = 0;
    index_ = (index_ + 1) % stretches_.size();
  }

 private:
  const std::vector<format::Stretch>& stretches_;
  std::size_t index_ = 0;
  std::uint64_t used_ = 0;
};

bool is_byte_for(std::string_view byte, std::string_view other) {
  constexpr std::string_view one_byte[] = {
      "MPI_CHAR",   "MPI_SIGNED_CHAR", "MPI_UNSIGNED_CHAR", "MPI_INT8_T",   "MPI_UINT8_T",
      "MPI_C_BOOL", "MPI_CXX_BOOL",    "MPI_CHARACTER",     "MPI_INTEGER1", "MPI_LOGICAL1"};
  return byte == "MPI_BYTE" && std::ranges::count(one_byte, other) != 0;
}

}  // namespace

std::optional<Difference> first_difference(const format::Signature& sent,
                                           const format::Signature& received, std::uint64_t bytes) {
  Cursor left(sent);
  Cursor right(received);
  // Two periodic rows that agree for both periods together agree for ever (Fine and Wilf).
  const std::size_t steps = 2 * (sent.stretches.size() + received.stretches.size());
  std::uint64_t offset = 0;
  std::optional<Difference> harmless;
  for (std::size_t step = 0; step < steps && offset < bytes; ++step) {
    if (left.fits_anything() || right.fits_anything()) break;
    if (is_byte_for(left.type(), right.type()) || is_byte_for(right.type(), left.type())) {
      if (!harmless) harmless = {left.type(), right.type(), offset, true};
    } else if (left.type() != right.type()) {
      return Difference{left.type(), right.type(), offset};
    }
    const std::uint64_t length = std::min({left.left(), right.left(), bytes - offset});
    left.advance(length);
    right.advance(length);
    offset += length;
  }
  return harmless;
}

}  // namespace mpireq::analyse::matching
