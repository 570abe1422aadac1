// Finds where the buffers of a site lie, and records a few for buffer-size and buffer-type.
#pragma once

#include "interpose/track/buffers/heap_blocks.hpp"
#include "interpose/track/objects.hpp"
#include "interpose/track/thread_state.hpp"

namespace mpireq::track {

// One thread's memory of what one site reads, or of what it writes.
class SiteBuffer {
 public:
  bool knows(std::uint64_t datatype) const {
    return datatype == datatype_ && generation_ == object_generation;
  }
  const Outline& outline() const { return outline_; }
  void use_datatype(std::uint64_t handle, std::uint32_t generation, const Outline& outline);

  // `count` is positive. Whatever overflows here is sorted out by examine().
  void check(const Call& call, std::uintptr_t buffer, std::uint64_t count, bool written) {
    const std::uintptr_t begin = buffer + outline_.low;
    const std::uint64_t bytes = (count - 1) * outline_.extent + outline_.span;
    if (unlikely(begin < settled_.begin || begin + bytes > settled_.end ||
                 bytes > settled_.most_bytes || !settled_.validity.holds())) {
      examine(call, begin, count, written);
    }
  }

 private:
  // Buffers within it need no further look.
  struct Settled {
    std::uintptr_t begin = UINTPTR_MAX;
    std::uintptr_t end = 0;
    std::uint64_t most_bytes = UINT64_MAX;
    Validity validity;
  };
  struct Sample {
    state::Buffer* record = nullptr;
    std::uintptr_t begin = 0;
    std::uint64_t bytes = 0;
    std::uint64_t datatype = 0;

    std::uintptr_t end() const { return begin + bytes; }
  };
  struct Given {
    const Call& call;
    std::uintptr_t begin;
    std::uint64_t bytes, count;
    bool written;

    std::uintptr_t end() const { return begin + bytes; }
  };

  void examine(const Call& call, std::uintptr_t begin, std::uint64_t count, bool written);
  void examine_in_block(const Given& given, const HeapBlock& block);
  // `start` is the lowest address of the stack or the file that holds it.
  void examine_variable(const Given& given, state::Storage storage, std::uintptr_t start);
  state::Buffer described(const Given& given, state::Buffer place) const;
  void keep(Sample& sample, const Given& given, const state::Buffer& record) const;

  std::uint64_t datatype_ = 0;
  std::uint32_t generation_ = UINT32_MAX;
  Outline outline_;
  Settled settled_;

  std::array<Sample, 4> first_;  // that differ
  Sample furthest_, longest_;    // of the later ones
  Sample overrun_;               // of a heap block
  int unwindings_ = 0;
};

struct SiteBuffers {
  std::array<SiteBuffer, 2> by_direction;
};

SiteBuffers& add_site_buffers(const Call& call);

inline SiteBuffer& site_buffer(const Call& call, bool written) {
  SiteBuffers* known = call.site_stats().buffers;
  return (likely(known) ? *known : add_site_buffers(call)).by_direction[written];
}

}  // namespace mpireq::track
