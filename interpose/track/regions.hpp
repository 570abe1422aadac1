// The parts of a run that the program has named. Each thread has its own, one within another.
#pragma once

#include <string_view>

namespace mpireq::track {

// They may come before MPI_Init, but only what follows it is counted.
void begin_region(std::string_view name);
void end_region();
void end_all_regions();

// MPI_Pcontrol(1, name) begins one, and MPI_Pcontrol(-1, name) ends it. Most calls with level 1
// have no second argument, so `name` may be any word, and only a pair makes a region. Levels from 5
// up need no name.
void control_regions(int level, const void* name);

}  // namespace mpireq::track
