// The faults that a rank has found.
#pragma once

#include "report/format/checks.hpp"
#include "report/format/schema/sites.hpp"

namespace mpireq::state {

struct Related {
  Text<16> role;
  const Site* site;
};

struct Finding {
  static constexpr Type type = Type::finding;
  format::Check check;
  Relaxed<format::Severity> severity;
  Count count;
  const Site* site;
  const Site* subject;  // whose operation `envelope` describes; may be null
  Envelope envelope;
  std::array<Related, 4> related;
  Text<256> message;
  Text<160> hint;
  Text<160> mpi_error;
};

}  // namespace mpireq::state

namespace mpireq::format {

struct Related {
  MPIREQ_RECORD;
  MPIREQ_FIELD(std::string, role, required);  // "created", "noticed", "candidate", ...
  MPIREQ_FIELD(Index, site, required, in_sites) = 0;
};

struct Finding {
  MPIREQ_RECORD;
  MPIREQ_FIELD(std::string, check, required);
  MPIREQ_FIELD(std::string, severity, required);
  // The faulty call; for leak, unfreed and growth, the creating one.
  MPIREQ_FIELD(Index, site, required, in_sites) = 0;
  MPIREQ_RECORDED(std::uint64_t, count, count, required) = 0;
  MPIREQ_RECORDED(std::string, message, message, required);
  MPIREQ_RECORDED(std::string, hint, hint);            // if more exact than the check's usual fix
  MPIREQ_RECORDED(std::string, mpi_error, mpi_error);  // how MPI then refused the call, if it did
  MPIREQ_FIELD(std::string, kind);                     // of the request, if there is one
  // The request's. Where the finding counts several, it keeps what they have in common.
  MPIREQ_FIELD(std::optional<Envelope>, envelope);
  MPIREQ_FIELD(std::vector<Related>, related);
};

}  // namespace mpireq::format
