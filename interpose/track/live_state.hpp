// The file in the host's shared memory that the state is mapped from, and that outlasts a kill.
//
// No file on a disk is ever mapped: a store to it can raise SIGBUS even where its space was
// reserved, and waits for the server of a network file system.
#pragma once

#include <string>

namespace mpireq::track {

// Backs the arena with it. Without room there, the arena uses private memory.
void create_live_state(const std::string& path);

bool has_live_state();

// Now and then while the rank runs, so that the file's age tells how long ago it died.
void touch_live_state();

void remove_live_state();

}  // namespace mpireq::track
