// Where the bytes of a datatype lie.
#include <mutex>

#include "interpose/mpi/type_contents.hpp"

namespace mpireq::mpi {
namespace {

using track::Footprint;
using track::Layout;

// Calls take(dimension, inner, outer) from the dimension that varies fastest. It returns its size.
template <class Take>
Footprint array_of(Layout inner, std::int64_t dimensions, std::int64_t order, Take take) {
  for (std::int64_t step = 0; step < dimensions; ++step) {
    Footprint outer;
    const std::int64_t size =
        take(order == MPI_ORDER_C ? dimensions - 1 - step : step, inner, outer);
    inner = {std::move(outer), inner.extent * size};
  }
  return std::move(inner.bytes);
}

Footprint subarray(const std::vector<std::int64_t>& numbers, const Layout& element) {
  const std::int64_t dimensions = numbers[0];
  const auto take = [&](std::int64_t dimension, const Layout& inner, Footprint& outer) {
    const auto column = [&](int which) { return numbers[1 + which * dimensions + dimension]; };
    inner.add_to(outer, column(1), column(2));
    return column(0);
  };
  return array_of(element, dimensions, numbers.back(), take);
}

Footprint distributed_array(const std::vector<std::int64_t>& numbers, const Layout& element) {
  const std::int64_t dimensions = numbers[2];
  const auto take = [&](std::int64_t dimension, const Layout& inner, Footprint& outer) {
    const auto column = [&](int which) { return numbers[3 + which * dimensions + dimension]; };
    const std::int64_t size = column(0);
    const std::int64_t processes = column(3);
    std::int64_t place = numbers[1];
    for (std::int64_t later = dimension + 1; later < dimensions; ++later) {
      place /= numbers[3 + 3 * dimensions + later];
    }
    std::int64_t block = column(2);
    if (block == MPI_DISTRIBUTE_DFLT_DARG || column(1) == MPI_DISTRIBUTE_NONE) {
      block = column(1) == MPI_DISTRIBUTE_CYCLIC ? 1 : (size + processes - 1) / processes;
    }
    for (std::int64_t first = place % processes * block; first < size && !outer.abandoned();
         first += block * processes) {
      inner.add_to(outer, std::min(block, size - first), first);
    }
    return size;
  };
  return array_of(element, dimensions, numbers.back(), take);
}

Footprint combine(const TypeContents& contents, const std::vector<Layout>& parts) {
  const auto& numbers = contents.numbers;
  Footprint bytes;
  if (parts.empty()) return bytes;  // a struct of nothing
  const Layout& part = parts[0];
  // Displacements follow the lengths, of which there is one, or one for each block.
  const auto blocks = [&](bool one_length, std::int64_t unit) {
    for (std::int64_t at = 0; at < numbers[0]; ++at) {
      const Layout& each = parts[parts.size() > 1 ? at : 0];
      bytes.add(each.bytes, numbers[1 + (one_length ? 1 : numbers[0]) + at] * unit,
                numbers[one_length ? 1 : 1 + at], each.extent);
    }
  };
  const auto vector = [&](std::int64_t unit) {
    Footprint block;
    part.add_to(block, numbers[1]);
    bytes.add(block, 0, numbers[0], numbers[2] * unit);
  };
  // clang-format off
  switch (contents.combiner) {
    case MPI_COMBINER_DUP:
    case MPI_COMBINER_RESIZED:        return part.bytes;
    case MPI_COMBINER_SUBARRAY:       return subarray(numbers, part);
    case MPI_COMBINER_DARRAY:         return distributed_array(numbers, part);
    case MPI_COMBINER_CONTIGUOUS:     part.add_to(bytes, numbers[0]); break;
    case MPI_COMBINER_VECTOR:         vector(part.extent); break;
    case MPI_COMBINER_HVECTOR:        vector(1); break;
    case MPI_COMBINER_INDEXED:        blocks(false, part.extent); break;
    case MPI_COMBINER_HINDEXED:
    case MPI_COMBINER_STRUCT:         blocks(false, 1); break;
    case MPI_COMBINER_INDEXED_BLOCK:  blocks(true, part.extent); break;
    case MPI_COMBINER_HINDEXED_BLOCK: blocks(true, 1); break;
    default:                          bytes.abandon();
  }
  // clang-format on
  return bytes;
}

bool takes_displacements(int combiner) {
  return combiner != MPI_COMBINER_DUP && combiner != MPI_COMBINER_CONTIGUOUS &&
         combiner != MPI_COMBINER_VECTOR && combiner != MPI_COMBINER_SUBARRAY &&
         combiner != MPI_COMBINER_DARRAY;
}

void describe_contents(track::Outline& whole, int combiner, const std::vector<Layout>& parts) {
  whole.has_displacements = takes_displacements(combiner);
  if (parts.empty()) return;
  whole.basic_type = parts[0].outline.basic_type;
  whole.basic_bytes = parts[0].outline.basic_bytes;
  for (const Layout& part : parts) {
    whole.has_displacements |= part.outline.has_displacements;
    if (part.outline.basic_type != whole.basic_type) whole.basic_type = {};
  }
}

[[gnu::noinline]] Layout decode(MPI_Datatype type, int depth = 0) {
  Layout layout;
  MPI_Count size = 0;
  MPI_Count low = 0;
  MPI_Count extent = 0;
  real.Type_size_x(type, &size);
  real.Type_get_extent_x(type, &low, &extent);
  layout.extent = extent;
  real.Type_get_true_extent_x(type, &low, &extent);
  if (depth > 64) {
    layout.bytes.abandon();
    return layout;
  }

  const TypeContents contents(type);
  if (contents.is_basic()) {
    // Only a pair such as MPI_SHORT_INT has a gap, before its int.
    const std::int64_t last = size > 0 && size < extent ? sizeof(int) : 0;
    layout.bytes.add(low, size - last);
    layout.bytes.add(low + extent - last, last);
    layout.outline.basic_type = predefined_name(type);
    layout.outline.basic_bytes = size;
    return layout;
  }
  std::vector<Layout> parts;
  parts.reserve(contents.types.size());
  for (MPI_Datatype part : contents.types) parts.push_back(decode(part, depth + 1));
  describe_contents(layout.outline, contents.combiner, parts);
  if (size > 0) layout.bytes = combine(contents, parts);
  // A library may describe a type wrongly, or simplify it.
  if (!layout.bytes.empty() && (layout.bytes.low() < low || layout.bytes.high() > low + extent)) {
    layout.bytes.abandon();
  }
  return layout;
}

// The lock keeps the layout: another thread may free a second reference to the same type.
void with_layout(MPI_Datatype type, auto use) {
  track::DatatypeHandle* record = record_of(type);
  if (!record) return;
  std::unique_lock lock(track::datatype_mutex);
  if (!record->layout) {
    lock.unlock();
    auto layout = std::make_unique<Layout>(decode(type));
    lock.lock();
    record->layout = std::move(layout);
  }
  use(*record->layout);
}

}  // namespace

void add_elements(Footprint& footprint, const void* buffer, MPI_Datatype type, std::int64_t count,
                  std::int64_t first) {
  if (count <= 0) return;
  with_layout(type, [&](const Layout& layout) {
    layout.add_to(footprint, count, first, reinterpret_cast<std::intptr_t>(buffer));
  });
}

[[gnu::noinline]] track::Outline outline_of(MPI_Datatype type) {
  track::Outline outline;
  const state::Datatype* description = datatype_of(type);
  with_layout(type, [&](const Layout& layout) {
    if (layout.bytes.empty() || !description) return;
    outline = layout.outline;
    outline.low = layout.bytes.low();
    outline.span = layout.bytes.high() - layout.bytes.low();
    outline.extent = layout.extent;
    outline.name = description->name.data();
  });
  return outline;
}

}  // namespace mpireq::mpi
