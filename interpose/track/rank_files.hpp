// The files that a rank leaves: its state while it runs, and then its report.
#pragma once

#include <string>

#include "interpose/track/arena.hpp"

namespace mpireq::track {

// Backs the arena with a new file. A failure costs one line.
void create_state_file(int rank, Arena::Overflow overflow);

// Absolute, so that the program may change its working directory.
const std::string& output_folder();
// The command that shows this run, ready to paste.
std::string view_command();

// Writes the state out, for readers on other hosts.
void flush_state_file();

// Whether this rank is among the first `most` of the job to ask, on any host that shares the
// folder.
bool take_turn(const char* topic, int most);

// Turns the state into the report, and removes the state file. A failure costs one line, and keeps
// the state. Returns whether the report has findings.
bool write_final_report();

// Writes the report so far into a folder of its own, snapshot-N, and leaves the state as it is.
void write_snapshot();

}  // namespace mpireq::track
