#include "ui/panels/steps/constant_digest.h"

#include "core/tensor/quantize.h"
#include "core/tensor/statistics.h"
#include "ui/models/operand_text.h"
#include "ui/models/tensor_facts.h"

namespace lowerdeck {

const Value* knownValue(const NodeState& state, ValueId id) {
  const Value* value = comesFromConstantNode(state.graph, id)
                           ? state.conversion->timeline.findValue(id)
                           : state.graph.findValue(id);
  return value && value->constant ? value : nullptr;
}

std::vector<NamedConstant> constantsOf(const NodeState& state) {
  if (const Value* own = knownValue(state, state.node->output())) return {{"value", 0, *own}};
  const OpDescription description = state.graph.describe(*state.node);
  std::vector<NamedConstant> constants;
  for (size_t i = 0; i < state.node->inputs.size(); ++i) {
    if (const Value* value = knownValue(state, state.node->inputs[i]))
      constants.push_back({inputNameOf(description, i), i, *value});
  }
  return constants;
}

std::optional<std::pair<Value, int64_t>> filtersOf(const NodeState& state) {
  const std::optional<int64_t> axis = state.graph.describe(*state.node).filterAxis;
  const Value* weights = knownValue(state, state.node->input(1));
  if (!axis || !weights || *axis < 0 || *axis >= weights->type.rank()) return std::nullopt;
  if (!isNumeric(weights->type.element) || weights->constant.size() == 0) return std::nullopt;
  return std::pair(*weights, *axis);
}

bool isSameConstant(const Value* a, const Value* b) {
  return a && b ? a->constant == b->constant && a->type == b->type : a == b;
}

Facts statisticsOf(const Value& constant) {
  const TensorSlice all = TensorSlice::whole(constant.constant.load(), constant.type.quant);
  return tensorFactsOf(all, *profileOf(all, 1, {}));
}

std::vector<double> largestPerFilter(const NodeState& state) {
  const auto filters = filtersOf(state);
  if (!filters) return {};
  const auto& [weights, axis] = *filters;
  const std::vector<float> largest =
      largestMagnitudes(realValues(weights.constant.load(), weights.type), axis);
  return {largest.begin(), largest.end()};
}

}  // namespace lowerdeck
