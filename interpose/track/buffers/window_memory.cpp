#include "interpose/track/buffers/window_memory.hpp"

#include <array>
#include <vector>

#include "interpose/runtime/errno_and_cancel_guard.hpp"
#include "interpose/runtime/never_destroyed.hpp"
#include "interpose/track/buffers/accesses.hpp"
#include "interpose/track/buffers/buffers.hpp"

namespace mpireq::track {
namespace {

using format::AccessKind;

constexpr std::size_t most_logged_runs = 256;

struct Region {
  Communicator* window;
  std::int64_t begin, end, origin;
  bool has_interest;

  Footprint bytes() const {
    Footprint all;
    all.add(begin, end - begin);
    return all;
  }
};

// Accesses by one instruction of one thread, not yet logged.
struct Gathered {
  const state::Site* site = nullptr;
  const void* thread = nullptr;
  bool writes = false;
  bool is_repeated = false;
  Run run{.count = 0};

  // Whether the bytes lie within the last block, or continue the pattern.
  bool extend(std::int64_t begin, std::int64_t end) {
    const std::int64_t last = run.begin + (run.count - 1) * run.stride;
    if (begin >= last && end <= last + run.length) {
      is_repeated |= end - begin == run.length;
    } else if (run.count == 1 && begin <= last + run.length && end >= last) {
      run = {std::min(begin, last), std::max(end, last + run.length) - std::min(begin, last)};
    } else if (end - begin == run.length && begin > last &&
               (run.count == 1 || begin == last + run.stride)) {
      run = {run.begin, run.length, begin - last, run.count + 1};
    } else {
      return false;
    }
    return true;
  }

  // The unified memory model lets a rank poll a flag in its window, with MPI_Win_sync.
  bool may_poll_flag() const { return !writes && run.count == 1 && run.length <= 8; }
};

// The log's lock guards these.
auto&& regions = runtime::NeverDestroyed<std::vector<Region>>().value;
constinit std::array<Gathered, 64> gathered{};
std::uint64_t gathered_places = 0;  // a bit for each that is in use
bool follows_memory_sync = false;

constinit Relaxed<bool> has_regions;

void put_gathered(LogWriter& log, const Gathered& accesses) {
  if (follows_memory_sync && accesses.may_poll_flag()) return;
  const Run& run = accesses.run;
  for (const Region& region : regions) {
    if (run.end() <= region.begin || run.begin >= region.end) continue;
    const std::uint32_t window = log.number_of(region.window);
    log.put<LogEntry::block>(run.begin - region.origin, run.length, run.stride, run.count);
    log.put<LogEntry::local_access>(window, accesses.writes ? AccessKind::write : AccessKind::read,
                                    log.number_of(*accesses.site), accesses.is_repeated);
  }
}

void put_all_gathered(LogWriter& log) {
  for (; gathered_places != 0; gathered_places &= gathered_places - 1) {
    put_gathered(log, gathered[std::countr_zero(gathered_places)]);
  }
  follows_memory_sync = false;
}

struct InstructionSite : Interned {
  const state::Site* site = nullptr;
};

// It has only that frame: a walk of the stack would take far longer than the access.
const state::Site& site_of_instruction(std::uintptr_t instruction) {
  static InternTable<InstructionSite, 8> known;
  const auto make = [&] {
    const runtime::ErrnoAndCancelGuard guard;
    const std::array frames{ModuleCache().frame(instruction)};
    return new InstructionSite{{}, &intern_site(access_routine, frames, false)};
  };
  return *known.intern(runtime::hash(instruction, code_generation.get()), make).site;
}

}  // namespace

void add_window_memory(Communicator& window, const void* base, std::int64_t size,
                       const void* origin) {
  const auto begin = reinterpret_cast<std::intptr_t>(base);
  if (size <= 0 || begin <= 0 || size > INT64_MAX - begin) return;
  const Region region{&window, begin, begin + size, reinterpret_cast<std::intptr_t>(origin),
                      sees_accesses()};
  if (const LogWriter log; true) regions.push_back(region);
  has_regions = true;
  const std::lock_guard lock(buffer_mutex);
  if (region.has_interest) add_interest(region.bytes(), true);
}

void remove_window_memory(const Communicator& window, std::optional<const void*> base) {
  std::vector<Region> removed;
  {
    const LogWriter log;
    std::erase_if(regions, [&](const Region& region) {
      const bool goes = region.window == &window &&
                        (!base || region.begin == reinterpret_cast<std::intptr_t>(*base));
      if (goes && region.has_interest) removed.push_back(region);
      return goes;
    });
  }
  const std::lock_guard lock(buffer_mutex);
  for (const Region& region : removed) remove_interest(region.bytes(), true);
}

void put_blocks(LogWriter& log, const Footprint& bytes, std::int64_t origin) {
  for (const Run& run : bytes.runs().first(std::min(bytes.runs().size(), most_logged_runs))) {
    log.put<LogEntry::block>(run.begin - origin, run.length, run.stride, run.count);
  }
}

void put_origin_access(LogWriter& log, const Footprint& bytes, AccessKind kind) {
  for (const Region& region : regions) {
    if (bytes.high() <= region.begin || bytes.low() >= region.end) continue;
    const std::uint32_t window = log.number_of(region.window);
    put_blocks(log, bytes, region.origin);
    log.put<LogEntry::origin_access>(window, kind);
  }
}

void log_local_access(std::int64_t begin, std::int64_t end, bool writes,
                      std::uintptr_t instruction) {
  if (!has_regions || !logging) return;
  const state::Site* site = &site_of_instruction(instruction);
  const void* thread = &this_thread_state;
  const std::size_t place = runtime::hash(site, thread, writes) % gathered.size();
  LogWriter log{LogWriter::Gathering()};
  LogWriter::before_next_entry(put_all_gathered);
  Gathered& earlier = gathered[place];
  if ((gathered_places >> place & 1) != 0) {
    const bool is_same =
        earlier.site == site && earlier.thread == thread && earlier.writes == writes;
    if (is_same && earlier.extend(begin, end)) return;
    put_gathered(log, earlier);
  }
  earlier = {site, thread, writes, false, {begin, end - begin}};
  gathered_places |= std::uint64_t{1} << place;
}

// A loop of these is one entry.
void log_memory_sync() {
  LogWriter log{LogWriter::Gathering()};
  const bool is_repeated = std::exchange(follows_memory_sync, true);
  put_all_gathered(log);
  if (!is_repeated) log.put<LogEntry::memory_sync>();
  follows_memory_sync = true;
  LogWriter::before_next_entry(put_all_gathered);
}

}  // namespace mpireq::track
