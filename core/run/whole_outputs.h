#pragma once

#include <span>
#include <string>
#include <vector>

#include "core/graph/graph.h"

namespace lowerdeck {

struct WholeOutput {
  std::string name;
  Tensor tensor;
};

// A graph's outputs as its source gives them: real numbers in place of codes, the source's axis
// order, and the parts of a split output joined again.
std::vector<WholeOutput> wholeOutputs(const Graph& graph, std::span<const Tensor> outputs);

}  // namespace lowerdeck
