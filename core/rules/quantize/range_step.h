#pragma once

#include <optional>
#include <string>

#include "core/quant/plan.h"
#include "core/rewrite/rule.h"

namespace lowerdeck {

// A fix of a range takes effect where its value is quantized, so that step bears the fix's name.
struct RangeStep {
  RuleInfo rule;
  std::string sentence;
};

// Nothing unless a fix changes the range of the node's output, or of a model's input that it reads.
std::optional<RangeStep> rangeStepOf(const Graph& floatGraph, const Node& node,
                                     const Result<NodePlan>& plan, const SchemeRequest& request);

}  // namespace lowerdeck
