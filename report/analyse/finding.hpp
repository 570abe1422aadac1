// A finding, merged over ranks.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "report/analyse/rank.hpp"
#include "report/analyse/ranks.hpp"
#include "report/format/checks.hpp"
#include "report/symbolize/location.hpp"

namespace mpireq::analyse {

struct Related {
  std::string role;  // "created", "completed", ...: text shows "ROLE by MPI_X in f at file:line"
  SiteId site = 0;
  RankList ranks;  // if they are not the finding's own
};

// How some of a finding's ranks put it, where they differ from its message.
struct Variant {
  MPIREQ_RECORD;
  MPIREQ_FIELD(std::string, message);
  MPIREQ_FIELD(RankList, ranks);
};

struct Finding {
  MPIREQ_RECORD;
  MPIREQ_FIELD(std::string, check);  // a newer library may name one that format::checks lacks
  MPIREQ_FIELD(format::Severity, severity) = format::Severity::warning;
  SiteId site = 0;
  MPIREQ_FIELD(RankList, ranks);
  MPIREQ_FIELD(std::uint64_t, count) = 1;
  MPIREQ_FIELD(std::string, message);
  MPIREQ_FIELD(std::vector<std::string>, details);  // further lines, shown below the message
  MPIREQ_FIELD(std::string, hint);  // if empty, add_finding() sets the check's usual fix
  MPIREQ_FIELD(std::string, kind);  // of the request, if there is one
  MPIREQ_FIELD(std::optional<Arguments>, arguments);
  std::vector<Related> related;
  std::vector<Variant> variants;
  bool has_mpi_error = false;  // MPI then refused the call, as one of the details says
  MPIREQ_FIELD(std::string, fingerprint);
  MPIREQ_FIELD(std::vector<std::string>, tests);
  // In a suite, one finding stands for all with its check and line. The others are its repeats.
  std::vector<symbolize::Stack> other_stacks;
  bool is_repeat = false;

  void add_mpi_error(std::string text) {
    has_mpi_error = true;
    details.push_back(std::move(text));
  }
};

// Whether its site is the one that created the requests, not a faulty call.
bool counts_requests(const Finding& finding);

// Adds to `finding` another with the same check and stack.
void merge(Finding& finding, Finding other);

}  // namespace mpireq::analyse
