// The names of the profile's rows. They may lose folders and scopes, but no name is cut short.
#pragma once

#include <cstddef>
#include <string>

#include "report/analyse/lines.hpp"

namespace mpireq::render {

// As name_site(), but wider than `width` if it must be.
std::string name_row(const analyse::Site& site, std::size_t width);

// What tells a stack from the others of its line: "from step at solver.c:20, from main at a.c:9".
std::string name_forks(const analyse::LineStack& stack, std::size_t width);

}  // namespace mpireq::render
