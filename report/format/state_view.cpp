#include "report/format/state_view.hpp"

namespace mpireq::state {

View::View(const std::vector<std::span<const std::byte>>& segments) {
  for (const auto bytes : segments) index_segment(bytes);
}

void View::index_segment(std::span<const std::byte> bytes) {
  const auto segment = copy<Segment>(bytes);
  is_copy_ |= segment.version >= 2 && segment.is_copy != 0;
  damaged_ |= bytes.size() < segment.size;
  for (std::size_t offset = sizeof segment; offset + sizeof(Chunk) <= bytes.size();) {
    const auto chunk = copy<Chunk>(bytes.subspan(offset));
    const std::size_t size = chunk.size;
    if (size == 0) {
      damaged_ |= offset < segment.used;
      return;
    }
    const bool finished = chunk.type != Type::unfinished;
    const std::size_t length = std::size_t{chunk.count} * chunk.stride;
    const std::size_t lead = first_record(chunk.type, segment.version);
    if (size % chunk_alignment != 0 || (finished && length > size - lead)) {
      damaged_ = true;
      return;
    }
    const auto* known = std::ranges::find(record_sizes, chunk.type.get(), &RecordSizes::type);
    if (known != record_sizes.end() && length > 0) {
      const std::size_t released = segment.version < 2 ? known->layout_1 : known->layout_2;
      const std::size_t record_size = chunk.record_size != 0 ? chunk.record_size : released;
      const std::size_t start = std::min(offset + lead, bytes.size());
      const std::size_t whole = std::min(length, bytes.size() - start) / chunk.stride;
      if (record_size < known->layout_1 || record_size > chunk.stride) {
        damaged_ = true;
      } else {
        arrays_[segment.address + start] = {chunk.type, record_size, chunk.stride,
                                            bytes.subspan(start, whole * chunk.stride)};
      }
    }
    offset += size;
  }
}

std::span<const std::byte> View::find(Type type, const void* address, std::size_t index) const {
  const auto wanted = reinterpret_cast<std::uintptr_t>(address);
  const auto after = arrays_.upper_bound(wanted);
  if (after == arrays_.begin()) return {};
  const auto& [start, array] = *std::prev(after);
  if (array.type != type || (wanted - start) % array.stride != 0) return {};
  const std::size_t first = (wanted - start) / array.stride;
  const std::size_t count = array.bytes.size() / array.stride;
  if (first >= count || index >= count - first) return {};
  return array.record((first + index) * array.stride);
}

}  // namespace mpireq::state
