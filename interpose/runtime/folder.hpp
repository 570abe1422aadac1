// Lists a folder. opendir() would call malloc, and std::filesystem ends the process if memory runs
// out in mid-list.
#pragma once

#include <string>
#include <vector>

namespace mpireq::runtime {

// Less those that start with a dot. None if the folder cannot be read.
std::vector<std::string> names_in(const std::string& folder);

}  // namespace mpireq::runtime
