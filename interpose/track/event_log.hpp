// The event log of --trace and --check: one row of entries for all threads of a rank.
#pragma once

#include <cstdint>
#include <mutex>
#include <string>
#include <vector>

#include "interpose/runtime/mutex.hpp"
#include "interpose/track/objects.hpp"
#include "interpose/track/thread_state.hpp"
#include "report/format/event_log.hpp"

namespace mpireq::track {

using LogEntry = format::Entry;

// False again once the log has stopped.
inline constinit Relaxed<bool> logging;

// Null unless there is a log.
inline state::EventLog* event_log = nullptr;
inline std::uint64_t log_start_tick = 0;

// A failure costs one line.
void open_event_log(const std::string& folder, const std::string& stem);

// Writes the buffer to the file without emptying it. It takes no lock, and is for one thread at a
// time.
void save_event_log();

// At the rank's end. Leaves the buffer empty, unless the file cannot be written.
void flush_event_log();

// Appends entries. A reader of the state sees them once it is destroyed.
class LogWriter {
 public:
  LogWriter() : lock_(mutex), next_(place.next) {
    if (unlikely(place.before_next_entry)) call_back();
  }
  ~LogWriter() {
    place.next = next_;
    // Release: whoever sees the end sees the bytes.
    if (likely(logging)) {
      place.log->end.atomic().store(runtime::bits(next_) - place.address_of_start,
                                    std::memory_order_release);
    }
  }
  LogWriter(const LogWriter&) = delete;
  LogWriter& operator=(const LogWriter&) = delete;

  template <LogEntry entry>
  void put(auto... values) {
    static_assert(sizeof...(values) == format::value_counts[static_cast<std::size_t>(entry)]);
    if (unlikely(next_ >= place.limit)) next_ = make_room(next_);
    std::uint8_t* next = next_;
    *next++ = static_cast<std::uint8_t>(entry);
    ((next = format::encode_value(next, static_cast<std::int64_t>(values))), ...);
    next_ = next;
  }

  template <LogEntry entry>
  void put_request(const Request& request, auto... values) {
    static_assert(format::names_request(entry));
    const std::uint64_t number = runtime::bits(&request) / alignof(Request);
    put<entry>(number - std::exchange(place.request, number), values...);
  }

  void from_thread(ThreadState& thread) {
    if (likely(place.thread == &thread)) return;
    if (thread.log_number.own() == 0) thread.log_number = ++place.threads;
    place.thread = &thread;
    put<LogEntry::thread>(thread.log_number.own() - 1);
  }

  static std::uint64_t ticks_until(std::uint64_t tick) {
    return tick - std::exchange(place.tick, tick);
  }

  // Their numbers in the log. The last two are defined at their first use, and are 0 for null.
  static std::uint32_t number_of(const state::Site& site) {
    if (unlikely(site.log_number.own() == 0)) site.log_number = ++place.sites;
    return site.log_number.own() - 1;
  }
  std::uint32_t number_of(Communicator* communicator) {
    if (communicator && unlikely(!communicator->is_logged)) define(*communicator);
    return communicator ? communicator->serial.own() : 0;
  }
  std::uint32_t number_of(const Signature* signature) {
    if (signature && unlikely(signature->log_number == 0)) define(*signature);
    return signature ? signature->log_number : 0;
  }

  // For what is gathered under the log's lock, and must precede whatever is logged next.
  static void before_next_entry(void (*write)(LogWriter&)) { place.before_next_entry = write; }
  // For the gathering: it leaves that function waiting.
  struct Gathering {};
  explicit LogWriter(Gathering /*unused*/) : lock_(mutex), next_(place.next) {}

 private:
  friend void open_event_log(const std::string& folder, const std::string& stem);
  friend void flush_event_log();

  // `mutex` guards it.
  struct Place {
    std::uint8_t* next;
    const std::uint8_t* limit;       // no entry starts here or later
    std::uint64_t address_of_start;  // where byte 0 would be, if the buffer held the whole log
    state::EventLog* log;
    std::uint64_t tick, request;
    const ThreadState* thread;
    void (*before_next_entry)(LogWriter&);
    int threads;
    std::uint32_t sites, signatures;
  };

  // Empties the buffer, or stops the log. Returns where the next entry goes.
  [[gnu::cold]] static std::uint8_t* make_room(std::uint8_t* next);
  [[gnu::cold]] void define(Communicator& communicator);
  [[gnu::cold]] void define(const Signature& signature);
  void call_back() { std::exchange(place.before_next_entry, nullptr)(*this); }

  static inline constinit runtime::Mutex mutex;
  static inline constinit Place place{};
  std::lock_guard<runtime::Mutex> lock_;
  std::uint8_t* next_;
};

}  // namespace mpireq::track
