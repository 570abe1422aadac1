// A node can proceed once one, or all, of its inputs can. The nodes that are left never will.
#pragma once

#include <cstddef>
#include <vector>

namespace mpireq::analyse {

class WaitForGraph {
 public:
  using NodeId = std::size_t;

  NodeId any_of() { return add(false); }  // with no input it never proceeds
  NodeId all_of() { return add(true); }   // with no input it can proceed

  void add_edge(NodeId input, NodeId node) {
    nodes_[input].outputs.push_back(node);
    if (nodes_[node].needs_all) ++nodes_[node].lacking;
  }

  // Once, after the last add_edge(). It takes time in proportion to the number of those.
  // Calls released(input, node) as each input lets a node proceed.
  void settle(auto released) {
    std::vector<NodeId> proceeding;
    for (NodeId node = 0; node < nodes_.size(); ++node) {
      if (can_proceed(node)) proceeding.push_back(node);
    }
    while (!proceeding.empty()) {
      const NodeId input = proceeding.back();
      proceeding.pop_back();
      for (const NodeId node : nodes_[input].outputs) {
        if (can_proceed(node) || --nodes_[node].lacking != 0) continue;
        proceeding.push_back(node);
        released(input, node);
      }
    }
  }

  std::size_t size() const { return nodes_.size(); }
  bool can_proceed(NodeId node) const { return nodes_[node].lacking == 0; }

 private:
  struct Node {
    bool needs_all;
    std::size_t lacking;
    std::vector<NodeId> outputs;
  };

  NodeId add(bool needs_all) {
    nodes_.push_back({needs_all, needs_all ? 0U : 1U, {}});
    return nodes_.size() - 1;
  }

  std::vector<Node> nodes_;
};

}  // namespace mpireq::analyse
