#include "interpose/track/buffers/site_buffers.hpp"

#include "interpose/runtime/errno_and_cancel_guard.hpp"
#include "interpose/track/buffers/buffers.hpp"
#include "interpose/track/watchdog.hpp"

namespace mpireq::track {
namespace {

constexpr int most_buffer_records = 20'000;
constexpr int most_unwindings = 4096;  // for one site
constexpr int most_saved_overruns = 16;
constexpr std::uintptr_t smallest_page = 4096;

std::atomic<int> buffer_records, saved_overruns;

struct FileRange {
  std::uintptr_t begin, end;
};

// The start of the loaded file that holds the address. To ask the dynamic loader would be too slow.
std::optional<std::uintptr_t> file_holding(std::uintptr_t address) {
  static auto& files = *new std::vector<FileRange>;  // `buffer_mutex` guards it
  static std::atomic<std::uint64_t> version_read;
  const std::uint64_t version = runtime::hash(hooked_loads(), code_generation.get());
  if (version_read != version) {
    const runtime::ErrnoAndCancelGuard guard;
    std::vector<FileRange> loaded;
    for (const auto& image : runtime::Image::all()) loaded.push_back({image.begin(), image.end()});
    std::ranges::sort(loaded, {}, &FileRange::begin);
    const std::lock_guard lock(buffer_mutex);
    files.swap(loaded);
    version_read = version;
  }
  const std::lock_guard lock(buffer_mutex);
  const auto found = std::ranges::upper_bound(files, address, {}, &FileRange::end);
  if (found == files.end() || address < found->begin) return std::nullopt;
  return found->begin;
}

// The frame that holds the address must be one of the site's, or the site would not stand for it.
bool place_on_stack(const Call& call, std::uintptr_t address, state::Buffer& record) {
  const runtime::ErrnoAndCancelGuard guard;
  const auto frame = frame_holding(address);
  if (!frame) return false;
  const state::Site& site = *call.site_stats().site;
  record.place = this_thread_state->stacks.modules.frame(frame->return_address);
  record.offset = static_cast<std::int64_t>(address - frame->canonical_address);
  record.frame_pointer_offset = static_cast<std::int64_t>(address - frame->frame_pointer);
  return record.place.module &&
         std::ranges::count(std::span(site.frames, site.depth), record.place) != 0;
}

}  // namespace

SiteBuffers& add_site_buffers(const Call& call) {
  hook_new_files();  // new code shows as a new site, if it calls MPI at all
  return *(call.site_stats().buffers = new SiteBuffers);
}

void SiteBuffer::use_datatype(std::uint64_t handle, std::uint32_t generation,
                              const Outline& outline) {
  if (outline != outline_) settled_ = {};
  datatype_ = handle;
  generation_ = generation;
  outline_ = outline;
}

void SiteBuffer::examine(const Call& call, std::uintptr_t begin, std::uint64_t count,
                         bool written) {
  std::int64_t bytes = 0;
  const bool is_bottom = begin - outline_.low < smallest_page;
  if (outline_.span == 0 || (count > 1 && outline_.extent <= 0) || is_bottom ||
      static_cast<std::intptr_t>(begin) < 0 ||
      __builtin_mul_overflow(count - 1, outline_.extent, &bytes) ||
      __builtin_add_overflow(bytes, outline_.span, &bytes)) {
    return;
  }
  const Given given{call, begin, static_cast<std::uint64_t>(bytes), count, written};
  settled_ = {begin, given.end()};
  if (begin > call.frame() && begin < this_thread_state->stacks.top_above(call.frame())) {
    examine_variable(given, state::Storage::stack, call.frame());
  } else if (const auto block = find_heap_block(begin)) {
    examine_in_block(given, *block);
  } else if (const auto file = file_holding(begin)) {
    examine_variable(given, state::Storage::global, *file);
  } else {
    settled_ = {begin & -smallest_page, (given.end() + smallest_page - 1) & -smallest_page};
  }
}

void SiteBuffer::examine_in_block(const Given& given, const HeapBlock& block) {
  settled_ = {block.begin, std::max(block.end(), given.end()), UINT64_MAX, block.validity};
  if (given.end() <= block.end() || overrun_.record) return;
  const std::uint64_t offset = given.begin - block.begin;
  state::Buffer record = described(given, {.offset = static_cast<std::int64_t>(offset),
                                           .block_bytes = block.size,
                                           .storage = state::Storage::heap});
  if (!format::describes_one_object(record, block.size, offset) ||
      !surely_ends_before(block, given.end())) {
    return;
  }
  const runtime::ErrnoAndCancelGuard guard;
  record.allocated_by = &allocating_site(block);
  keep(overrun_, given, record);
  // MPI may well crash on it.
  if (saved_overruns++ < most_saved_overruns) save_state_now();
}

void SiteBuffer::examine_variable(const Given& given, state::Storage storage,
                                  std::uintptr_t start) {
  const auto is_vacant_or_same = [&](const Sample& sample) {
    return !sample.record || (sample.begin == given.begin && sample.bytes == given.bytes &&
                              sample.datatype == datatype_);
  };
  Sample* sample = std::ranges::find_if(first_, is_vacant_or_same);
  if (sample == first_.end()) {
    const bool is_longest = given.bytes > longest_.bytes;
    const bool is_furthest = given.end() > furthest_.end();
    settled_ = {start, std::max(given.end(), furthest_.end()),
                std::max(given.bytes, longest_.bytes)};
    if (!is_longest && !is_furthest) return;
    sample = is_longest ? &longest_ : &furthest_;
  } else if (sample->record) {
    return;
  }
  state::Buffer where{.storage = storage};
  if (storage == state::Storage::stack) {
    if (unwindings_ == most_unwindings) return;
    ++unwindings_;
    if (!place_on_stack(given.call, given.begin, where)) return;
  } else {
    // The cache takes return addresses, which lie one past the byte that matters.
    where.place = this_thread_state->stacks.modules.frame(given.begin + 1);
    where.offset = static_cast<std::int64_t>(where.place.offset - 1);
  }
  const state::Buffer record = described(given, where);
  keep(*sample, given, record);
  if (sample == &longest_ && given.end() > furthest_.end()) keep(furthest_, given, record);
}

state::Buffer SiteBuffer::described(const Given& given, state::Buffer place) const {
  place.site = given.call.site_stats().site;
  place.written = given.written;
  place.bytes = given.bytes;
  place.count = given.count;
  if (outline_.has_displacements) {
    place.element_bytes = outline_.span;
    place.stride = given.count > 1 ? outline_.extent : 0;
  }
  assign(place.datatype, outline_.name);
  assign(place.basic_type, outline_.basic_type);
  place.basic_bytes = outline_.basic_bytes;
  return place;
}

void SiteBuffer::keep(Sample& sample, const Given& given, const state::Buffer& record) const {
  sample = {sample.record, given.begin, given.bytes, datatype_};
  if (!sample.record) {
    if (record.storage != state::Storage::heap && buffer_records >= most_buffer_records) {
      return note("over 20,000 buffers were recorded: the variables of later ones are not checked");
    }
    ++buffer_records;
    sample.record = Arena::publish(arena.allocate<state::Buffer>());
  }
  *sample.record = record;
  sample.record->checksum = record.content_hash();
}

}  // namespace mpireq::track
