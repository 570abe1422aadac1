// The sections of the text about one job. One that has nothing to say writes nothing.
#pragma once

#include "report/analyse/run.hpp"
#include "report/render/formats.hpp"
#include "report/render/page.hpp"

namespace mpireq::render {

using Section = void(Page& page, const analyse::Job& job, const Settings& settings);

Section write_findings;

}  // namespace mpireq::render
