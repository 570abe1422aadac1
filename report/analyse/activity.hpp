// What the ranks of a traced job did when, in even steps of time.
#pragma once

#include <cstdint>
#include <vector>

#include "report/analyse/run.hpp"

namespace mpireq::analyse {

struct Activity {
  // Of the time of a row's ranks in one step. The rest is outside MPI.
  struct Cell {
    float waiting = 0, in_mpi = 0;  // shares; the first is part of the second
    std::int32_t site = -1;         // the call that took the most of it
  };
  struct Row {
    std::int64_t first_rank = 0, last_rank = 0;
    std::vector<Cell> cells;
  };

  double step_ns = 0;
  std::vector<Row> rows;  // none unless the job was traced
};

// Replays the logs again. Neighbouring selected ranks share a row, as far as `most_rows` needs.
Activity find_activity(const Job& job, std::size_t most_rows, std::size_t steps);

}  // namespace mpireq::analyse
