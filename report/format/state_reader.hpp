// Turns the records of a state into a report. Its parts are in the state_reader_*.cpp files.
#pragma once

#include <unordered_map>

#include "report/format/live_request_checks.hpp"
#include "report/format/state_view.hpp"

namespace mpireq::format {

class StateReader {
 public:
  StateReader(const state::View& view, const state::Header& header, RankReport& report)
      : view_(view), header_(header), report_(report) {}

  // A T with its MPIREQ_RECORDED fields filled in.
  template <Record T>
  T read(const auto& record) const {
    const auto read_field = [&](auto field, auto& value) {
      if constexpr (field.is_recorded) this->convert(field.source(record), value);
      if constexpr (field.has(Attribute::in_ticks)) value = this->nanoseconds(value);
    };
    T result;
    for_each_field<T>(read_field, result);
    return result;
  }

  // In this order: each uses the indexes that those before it made.
  void read_sites();
  void read_objects();
  void read_collectives();
  void read_windows();
  void read_profile();
  void read_requests();
  void read_threads();
  void read_stacks();
  void read_findings();
  void read_messages();
  void read_buffers();
  void read_events();

 private:
  struct KnownSite {
    Index index;
    state::Site record;
  };

  static void convert(const auto& from, std::integral auto& to) { to = from; }
  static void convert(const auto& from, std::string& to) { to = state::text(from); }
  void convert(const state::Site* from, std::optional<Index>& to) const;
  void convert(const state::Group& from, std::vector<RankRun>& to) const;
  std::uint64_t nanoseconds(std::uint64_t ticks) const;

  const KnownSite* site(const state::Site* address) const;  // null for MPI's own
  const KnownSite* site(const state::SiteStats* address) const;
  Index module(const state::Module* address, const state::Module& record);
  Index frame(const state::Frame& record);
  Envelope envelope(const state::Envelope& record, std::uint16_t traits) const;
  std::vector<Envelope> envelopes(const state::Site& site, const state::Envelope& first,
                                  const state::Envelope& second) const;
  std::optional<CollectiveData> collective_data(const state::CollectiveData& record) const;
  bool is_current(const state::ThreadStack& stack, const state::Thread* thread) const;
  LiveRequest describe(const KnownSite& site, const state::Request& record) const;
  void list(const state::Request* address, LiveRequest request);

  const state::View& view_;
  const state::Header& header_;
  RankReport& report_;

  std::unordered_map<const state::Site*, KnownSite> sites_;
  std::unordered_map<const state::SiteStats*, const KnownSite*> sites_by_stats_;
  std::unordered_map<const state::Module*, Index> modules_;
  std::map<std::pair<const state::Module*, std::uint64_t>, Index> frames_;
  std::unordered_map<std::uint32_t, Index> communicators_;
  std::unordered_map<std::uint32_t, std::string> datatypes_;
  std::unordered_map<const state::Request*, std::optional<Index>> awaited_;
  std::map<std::pair<bool, LiveRequest>, Index> listed_;  // by whether a thread waits for it
  LiveRequestChecks checks_;
};

}  // namespace mpireq::format
