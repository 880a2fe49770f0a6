#include "ui/panels/steps/constant_digest.h"

#include "core/tensor/quantize.h"
#include "core/tensor/statistics.h"
#include "ui/models/operand_text.h"
#include "ui/theme/text.h"

namespace lowerdeck {
namespace {

// Null unless its elements are known. Those of a Constant node are, since Tidy makes a constant of
// it.
const Value* knownValue(const NodeState& state, ValueId id) {
  const Value* value = comesFromConstantNode(state.graph, id)
                           ? state.conversion->timeline.findValue(id)
                           : state.graph.findValue(id);
  return value && value->constant ? value : nullptr;
}

}  // namespace

std::vector<NamedConstant> constantsOf(const NodeState& state) {
  if (const Value* own = knownValue(state, state.node->output())) return {{"value", 0, *own}};
  const OpDescription description = state.graph.describe(*state.node);
  std::vector<NamedConstant> constants;
  for (size_t i = 0; i < state.node->inputs.size(); ++i) {
    if (const Value* value = knownValue(state, state.node->inputs[i])) {
      constants.push_back({inputNameOf(description, i), i, *value});
    }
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

Facts statisticsOf(const Value& constant) {
  const TensorType& type = constant.type;
  Facts facts{{"shape", qText(shapeText(type.shape))}, {"type", qText(nameOf(type.element))}};
  if (!isNumeric(type.element)) return facts;
  const Tensor reals = realValues(constant.constant.load(), type);
  const Summary summary = summarize(reals.data<float>());
  if (summary.finite > 0) {
    facts.push_back({"min", numberText(summary.min)});
    facts.push_back({"max", numberText(summary.max)});
    facts.push_back({"mean", numberText(summary.mean())});
  }
  if (summary.notFinite > 0) facts.push_back({"not finite", integerText(summary.notFinite)});
  if (type.quant) facts.push_back({"scales", integerText(std::ssize(type.quant->scales))});
  return facts;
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
