// The threads of this process, by the kernel's ids.
#pragma once

#include <sys/types.h>

#include <cstdint>
#include <string>
#include <vector>

namespace mpireq::runtime {

// 0 if it cannot be told.
std::uint64_t count_threads();

std::vector<pid_t> other_threads();

// Whether the program has started no other thread that still runs. False if it cannot be told.
bool is_only_program_thread();

// A file of the thread's in /proc. Empty if it cannot be read.
std::string task_file(pid_t thread, const char* name);

std::uint64_t count_alive(const std::vector<pid_t>& threads);

}  // namespace mpireq::runtime
