// Gates that open when one, or all, of their inputs have. What stays shut can never open.
#pragma once

#include <cstddef>
#include <vector>

namespace mpireq::analyse {

class Circuit {
 public:
  using Gate = std::size_t;

  Gate any_of() { return add(false); }  // with no input it stays shut
  Gate all_of() { return add(true); }   // with no input it is open

  void feed(Gate input, Gate gate) {
    gates_[input].outputs.push_back(gate);
    if (gates_[gate].needs_all) ++gates_[gate].lacking;
  }

  // Once, after the last feed(). It takes time in proportion to the number of those.
  void settle() {
    std::vector<Gate> opened;
    for (Gate gate = 0; gate < gates_.size(); ++gate) {
      if (is_open(gate)) opened.push_back(gate);
    }
    while (!opened.empty()) {
      const Gate input = opened.back();
      opened.pop_back();
      for (const Gate gate : gates_[input].outputs) {
        if (!is_open(gate) && --gates_[gate].lacking == 0) opened.push_back(gate);
      }
    }
  }

  bool is_open(Gate gate) const { return gates_[gate].lacking == 0; }

 private:
  struct Node {
    bool needs_all;
    std::size_t lacking;
    std::vector<Gate> outputs;
  };

  Gate add(bool needs_all) {
    gates_.push_back({needs_all, needs_all ? 0U : 1U, {}});
    return gates_.size() - 1;
  }

  std::vector<Node> gates_;
};

}  // namespace mpireq::analyse
