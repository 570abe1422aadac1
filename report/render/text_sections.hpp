// The sections of the text about one job. One that has nothing to say writes nothing.
#pragma once

#include "report/analyse/run.hpp"
#include "report/render/answers.hpp"
#include "report/render/formats.hpp"
#include "report/render/page.hpp"

namespace mpireq::render {

using Section = void(Page& page, const analyse::Job& job, const Settings& settings);

// text_answers.cpp
Section write_answers;

// text_comparison.cpp
void write_comparison(Page& page, const analyse::Comparison& comparison, const Settings& settings);

// text_suite.cpp, in place of all sections
void write_suite(Page& page, const analyse::Run& run, const Settings& settings);

// text_hang.cpp
Section write_hang;

// text_findings.cpp
bool shows(const analyse::Finding& finding, analyse::SiteId site);
void write_finding(Page& page, const analyse::Job& job, const analyse::Finding& finding,
                   const Settings& settings);
Section write_findings;
Section write_pending;
Section write_advice;
Section write_notes;

// text_slowness.cpp
Section write_waits;
Section write_regions;
Section write_stretches;

// text_profile.cpp
Section write_sites;
Section write_routines;
Section write_requests;

// text_details.cpp
Section write_details;

// text_ranks.cpp
Section write_ranks;
Section write_traffic;

}  // namespace mpireq::render
