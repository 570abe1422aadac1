// The functions that stand in for the allocator's, and keep the table of heap blocks.
#pragma once

#include <string_view>
#include <vector>

namespace mpireq::track {

struct Hook {
  std::string_view name;
  void* listener;
  void* target = nullptr;  // where the back end's own call leads; null if it is not to be hooked
};

// The address of a function may be that of a stub in the program, so our own imports tell.
void* own_import(std::string_view name);

// For the program's code. None unless the allocator is glibc's.
std::vector<Hook> allocation_hooks();
// For all other code, which may free a block of the program's, as getline() does.
std::vector<Hook> removal_hooks();

void* reallocate(void* memory, std::size_t size, const void* return_address);

}  // namespace mpireq::track
