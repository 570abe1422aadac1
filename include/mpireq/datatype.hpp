// The MPI datatype of a C++ type. C++20. See docs/cpp-datatypes.md.
#ifndef MPIREQ_DATATYPE_HPP
#define MPIREQ_DATATYPE_HPP

#include "datatype/composite.hpp"    // IWYU pragma: export
#include "datatype/datatype_of.hpp"  // IWYU pragma: export
#include "datatype/predefined.hpp"   // IWYU pragma: export
#include "datatype/struct.hpp"       // IWYU pragma: export
#include "datatype/traits.hpp"       // IWYU pragma: export

#endif
