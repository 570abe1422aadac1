// The answers that the text and the HTML begin with.
#pragma once

#include <cstddef>
#include <string>
#include <string_view>

#include "report/analyse/run.hpp"
#include "report/render/page.hpp"

namespace mpireq::render {

struct Answer {
  std::string headline;
  std::string detail;
  std::string_view joint = ": ";  // between the two, on one line
  Style style = Style::bold;
};

std::string title_of(const analyse::Job& job);    // "app on 4 ranks for 1.20 s"
std::string setting_of(const analyse::Job& job);  // ", MPICH 4.0.2; showing rank 2"
std::string finding_counts(std::size_t errors, std::size_t warnings);  // "1 error, 2 warnings"

struct Coverage {
  bool dead;
  bool partial;
  std::string_view lack;  // empty if the rank was completely recorded
};
Coverage coverage_of(const analyse::Rank& rank);

// What stands in the place of "no findings" if the job did not end well. Empty if it did, or runs.
std::string_view failure_of(const analyse::Job& job);

Answer is_anything_wrong(const analyse::Job& job);
Answer how_much_mpi_time(const analyse::Job& job);
Answer which_rank_is_late(const analyse::Job& job);
Answer how_efficient(const analyse::Job& job);
Answer why_do_ranks_wait(const analyse::Job& job);  // of a traced job

// "between the calls at step.c:40 and step.c:52".
std::string name_stretch(const analyse::Job& job, std::optional<analyse::SiteId> from,
                         analyse::SiteId to);
// "rank 3, in refine at mesh.c:210, between the calls at step.c:40 and step.c:52".
std::string name_cause(const analyse::Job& job, const analyse::Cause& cause);

}  // namespace mpireq::render
