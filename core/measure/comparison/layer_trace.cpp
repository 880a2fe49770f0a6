#include "core/measure/comparison/layer_trace.h"

#include "core/backends/backends.h"
#include "core/measure/comparison/comparison_layers.h"
#include "core/run/float/float_engine.h"
#include "core/tensor/quantize.h"

namespace lowerdeck {
namespace {

// An operand as the float model has it. A constant that has no original stands for itself.
Tensor inFloatModel(const ComparedModels& models, ValueId value, const Captured& floats) {
  if (value == ValueId::None) return {};
  if (const auto twin = ValuePair::of(models, value)) return twin->reference(floats);
  const Value& stored = models.timeline.result().value(value);
  return stored.constant ? realValues(stored.constant.load(), stored.type) : Tensor();
}

ValueIds floatOriginsOf(const ComparedModels& models, const Node& node) {
  ValueIds values;
  for (const ValueId input : node.inputs) {
    const auto twin = input == ValueId::None ? std::nullopt : ValuePair::of(models, input);
    if (twin) values.push_back(twin->origin.from);
  }
  return values;
}

// What the device gives a node, with one entry for each of its inputs.
Result<std::vector<Tensor>> deviceOperands(const ComparedModels& models, const Node& node,
                                           const Captured& floats, const States& states) {
  const Graph& graph = models.timeline.result();
  const Engine engine = TRY(deviceEngine(graph, node.reads(), {models.rounding}));
  Captured values = TRY(engine.capture(TRY(convertedInputs(models, floats, states))));
  std::vector<Tensor> operands;
  operands.reserve(node.inputs.size());
  for (const ValueId id : node.inputs) operands.push_back(values[id]);
  return operands;
}

}  // namespace

Result<ArithmeticTrace> traceLayer(const ComparedModels& models, const SampleSet& samples,
                                   int64_t sample, NodeId node, int64_t outputIndex) {
  const Graph& graph = models.timeline.result();
  const Node& layer = graph.node(node);
  if (!backendOf(graph).hasArithmeticTrace(graph, layer)) {
    return fail("'{}' is not a convolution or dense layer on integers.", layer.name);
  }
  const Engine probe = TRY(floatEngine(models.floatGraph, floatOriginsOf(models, layer)));
  const std::vector<Tensor> loaded = TRY(floatInputs(models, samples, sample));
  const Captured floats = TRY(probe.capture(loaded));
  const std::vector<Tensor> operands =
      TRY(deviceOperands(models, layer, floats, samples.convertedStates(sample)));
  const FilterLayout layout = *layer.traits().filters;
  const auto operand = [&](size_t index) {
    return inFloatModel(models, layer.input(index), floats);
  };
  return backendOf(graph).traceArithmetic(
      graph, layer, operands, outputIndex, models.rounding,
      FloatOperands{operand(layout.data), operand(FilterLayout::kFilters), operand(layout.bias)});
}

}  // namespace lowerdeck
