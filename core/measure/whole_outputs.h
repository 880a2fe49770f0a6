#pragma once

#include <span>
#include <string>
#include <vector>

#include "core/graph/graph.h"

namespace lowerdeck {

struct WholeOutput {
  std::string name;
  Tensor tensor;
  size_t port = 0;  // Its index among the graph's outputs, or that of its first part.
};

// A graph's outputs as its source gives them: real numbers in place of codes, the source's axis
// order, and the parts of a split output joined again.
std::vector<WholeOutput> wholeOutputs(const Graph& graph, std::span<const Tensor> outputs);
std::vector<Tensor> wholeTensors(const Graph& graph, std::span<const Tensor> outputs);

}  // namespace lowerdeck
