// The parts of the merged JSON that tell of an unfinished job. docs/hangs.md has their schema.
#pragma once

#include "report/analyse/run.hpp"
#include "report/json/writer.hpp"

namespace mpireq::render {

// The members `routine` and `stack`, which are empty without a site.
void write_call(json::Writer& out, const analyse::Job& job, std::optional<analyse::SiteId> id);

// The members of "standing".
void write_hang(json::Writer& out, const analyse::Job& job);

}  // namespace mpireq::render
