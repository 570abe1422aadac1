// Turns symbols into the names that the user wrote.
#pragma once

#include <string>
#include <string_view>

namespace mpireq::symbolize {

// Demangles C++ and gfortran's module procedures, and drops the suffixes of the compiler's clones.
// A trailing underscore goes only where there is `fortran` around: C names may have one too.
std::string demangle(std::string_view symbol, bool fortran);

// Without return type, template arguments and parameters: "ns::Grid<>::exchange".
std::string short_name(std::string_view function);

std::string lower_case(std::string_view text);
std::string_view base_name(std::string_view path);

}  // namespace mpireq::symbolize
