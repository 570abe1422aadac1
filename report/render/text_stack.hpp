// Stacks as text.
#pragma once

#include <cstddef>
#include <string>
#include <string_view>

#include "report/analyse/profile.hpp"
#include "report/render/page.hpp"

namespace mpireq::render {

// "src/halo.c:42", or "app+0x11a9".
std::string place_of(const symbolize::Location& frame);

// "exchange at src/halo.c:42", or "exchange (app+0x11a9)". To fit, it gives up the file's folders
// and then the function's scopes, but never the line.
std::string name_frame(const symbolize::Location& frame, std::size_t width);

// "MPI_Isend in exchange at src/halo.c:42", with the user's own frame.
std::string name_site(const analyse::Site& site, std::size_t width);

// The same after `lead` ("created by "), then the source line, then at most `callers` callers.
void write_stack(Page& page, std::string_view lead, const analyse::Site& site, std::size_t callers);
void write_source_and_callers(Page& page, const analyse::Site& site, std::size_t callers);

}  // namespace mpireq::render
