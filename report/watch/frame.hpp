// One look at a running job: a line for each rank, then its findings.
#pragma once

#include <cstddef>

#include "report/analyse/run.hpp"
#include "report/render/page.hpp"
#include "report/watch/rates.hpp"

namespace mpireq::watch {

struct Room {
  std::size_t columns = render::page_width;
  std::size_t lines = 40;
};

void write_frame(render::Page& page, const analyse::Job& job, const WorkByRank& rates, Room room);

}  // namespace mpireq::watch
