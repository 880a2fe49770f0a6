#pragma once

#include <optional>
#include <unordered_map>
#include <vector>

#include "core/quant/calibration.h"
#include "core/quant/int8_form.h"
#include "core/quant/scales.h"

namespace lowerdeck {

// The scales of one int8 node.
struct NodePlan {
  Int8Form form;
  std::vector<QuantParams> inputs;  // One for each of form.dataInputs.
  std::optional<QuantParams> output;
  bool outputWidened = false;  // Its range alone would need a multiplier that the kernel refuses.
  std::optional<FilterScales> filters;
};

// An entry for every node that computes in float. An error says why the node stays so.
using QuantizationPlan = std::unordered_map<NodeId, Result<NodePlan>>;

// Chooses all scales at once, because some operators tie the scales of their inputs together.
QuantizationPlan planInt8(const Graph& graph, const Calibration& calibration, Target target);

}  // namespace lowerdeck
