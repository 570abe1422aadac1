// The members of a job's "standing" in the merged JSON. docs/hangs.md has their schema.
#pragma once

#include "report/analyse/run.hpp"
#include "report/json/writer.hpp"

namespace mpireq::render {

void write_standing(json::Writer& out, const analyse::Job& job);

}  // namespace mpireq::render
