// The sends and receives that the ranks of a job have pending, and what their counts prove.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "report/analyse/run.hpp"

namespace mpireq::analyse {

// One direction of a pending operation, or the latest send of a site.
struct Posting {
  const Rank* rank = nullptr;
  SiteId site = 0;
  const format::Communicator* communicator = nullptr;  // null if unknown, as for MPI_Mrecv
  std::int64_t source = format::any;
  std::int64_t destination = 0;
  std::int64_t tag = format::any;
  const format::LiveRequest* request = nullptr;  // null for a blocking call, and a past send
  bool pending = true;
  bool awaited = false;  // by a call or a polling loop
  bool probe = false;
};

Posting posting_of(const Rank& rank, format::Index site, const format::Envelope& envelope);
bool is_message(const format::Envelope& envelope);  // neither RMA, I/O nor to MPI_PROC_NULL

// What is not known may match.
bool same_communicator(const Posting& send, const Posting& receive);
bool same_tag(const Posting& send, const Posting& receive);
bool may_match(const Posting& send, const Posting& receive);

class Postings {
 public:
  explicit Postings(const Job& job);

  std::span<const Posting> sends_to(std::int64_t destination, std::int64_t source) const;
  std::span<const Posting> sends_from(std::int64_t source) const { return outgoing_[source]; }
  std::span<const Posting> receives_of(std::int64_t rank) const { return receives_[rank]; }

  const Posting* pending_send_for(const Posting& receive) const;
  const Posting* pending_receive_for(const Posting& send) const;
  bool past_send_matches(const Posting& receive) const;
  // Whether each send that `source` ever made is like one of the postings.
  bool knows_all_sends(std::int64_t source) const;

  // At least this many of the rank's pending receives from `source` have no message; with
  // format::any, of all its pending receives. Negative where the counts prove nothing.
  std::int64_t unsent(const Rank& rank, std::int64_t source) const;
  std::int64_t pending_receives(const Rank& rank, std::int64_t source) const;
  // Whether more was sent this way than the finished receives that name the source have taken.
  bool may_be_unreceived(const Posting& send) const;
  // Whether more was sent this way than all the receives posted for it could take.
  bool in_surplus(const Posting& send) const;

 private:
  void add_pending(const Rank& rank);
  void add(const Posting& posting, bool sends);

  const Job& job_;
  // By world rank. Each list of `incoming_` and `receives_` is in the order of sources.
  std::vector<std::vector<Posting>> incoming_, outgoing_, receives_;
  std::vector<std::uint64_t> sent_to_;
  bool all_counted_ = true;
  bool all_sends_known_ = true;
};

}  // namespace mpireq::analyse
