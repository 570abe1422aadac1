// The other PMPI tools in the process.
#pragma once

#include <cstdint>
#include <string_view>
#include <unordered_map>
#include <unordered_set>

#include "interpose/front/interface.hpp"
#include "interpose/runtime/image.hpp"

namespace mpireq::mpi {

struct Tool {
  runtime::Image image;
  std::unordered_set<std::string_view> imports;
  bool calls_us = false;  // by a PMPI_ name; if not, it finds MPI through dlsym
};

class Tools {
 public:
  explicit Tools(const front::Front& front) : front_(front) {}

  // The tool that a definition lies in; null if it is MPI's or the front's.
  const Tool* at(const void* definition);

 private:
  const front::Front& front_;
  std::unordered_map<std::uintptr_t, Tool> known_;
};

}  // namespace mpireq::mpi
