// The files that a rank leaves: its state while it runs, and then its report.
#pragma once

#include <string>

namespace mpireq::track {

// Creates the copy of the state, once that has its header. A failure costs one line.
void create_state_file(int rank);
// Beside the report. After create_state_file().
void create_event_log();

const std::string& output_folder();
// The command that shows this run, ready to paste.
std::string view_command();

// Brings the copy up to date. The --state-dir may be local to this host, so once there is a sign
// of `trouble` the output folder gets a copy too. These two are for one thread at a time.
void update_state_files(bool trouble);
// Hands the copies to the file system's server, for readers on other hosts.
void sync_state_files();

// Whether this rank is among the first `most` of the job to ask, on any host that shares the
// folder.
bool take_turn(const char* topic, int most);

// Turns the state into the report, and removes the state's files. A failure costs one line, and
// keeps the state. Says what the user would not otherwise learn of the findings.
void write_final_report();

// MPI is in use again: a state takes the report's place.
void withdraw_report();

// For a rank that is ending. Prints its findings if it has no file, and says whether that is so.
bool say_unsaved_findings();
// Unless mpireq-run is around the launcher, and shows them all.
void point_to_findings();

// Writes the report so far into a folder of its own, snapshot-N, and leaves the state as it is.
void write_snapshot();

}  // namespace mpireq::track
