#include "core/measure/comparison/comparison_layers.h"

#include "core/backends/backends.h"
#include "core/measure/visible_range.h"
#include "core/rewrite/lineage.h"
#include "core/run/float/float_engine.h"
#include "core/tensor/movement.h"
#include "core/tensor/quantize.h"

namespace lowerdeck {
namespace {

// Quantizing may reshape a layer's data too, as for MTKEXT_FULLY_CONNECTED.
Tensor inOrderOf(const Tensor& tensor, const ValuePair& twin) {
  const Permutation& order = twin.origin.permutation;
  const Tensor moved = order.empty() ? tensor : transpose(tensor, order);
  return twin.type.hasStaticShape() ? moved.reshaped(twin.type.shape) : moved;
}

// Whether a few operators compute the value from `start` and constants alone.
bool followsFrom(const Graph& graph, ValueId value, ValueId start, int depth = 2) {
  if (value == start || graph.constant(value)) return true;
  const Node* producer = graph.producer(value);
  return depth > 0 && producer && producer->outputs.size() == 1 &&
         std::ranges::all_of(producer->reads(),
                             [&](ValueId id) { return followsFrom(graph, id, start, depth - 1); });
}

// What the output's codes reach, or its readers tell apart, whichever goes further.
kernels::Bounds visibleRangeAt(const ComparedModels& models, const Node& node,
                               const ValuePair& output) {
  const Graph& graph = models.timeline.result();
  const auto givesInt8 = [&](NodeId reader) {
    return graph.type(graph.node(reader).output()).element == ElementType::Int8;
  };
  if (output.type.element != ElementType::Int8 || !output.type.quant ||
      !std::ranges::all_of(graph.users(node.output()), givesInt8)) {
    return {};
  }
  const std::vector<float> ends =
      dequantize(Tensor::list<int8_t>({-128, 127}),
                 {{output.type.quant->scale()}, {output.type.quant->zeroPoint()}})
          .toFloats();
  const kernels::Bounds visible = visibleRangeOf(models.floatGraph, output.origin.from);
  return {std::min(visible.low, ends[0]), std::max(visible.high, ends[1])};
}

}  // namespace

std::optional<ValuePair> ValuePair::of(const ComparedModels& models, ValueId value) {
  const std::optional<Derivation> origin = traceTo(models.timeline, value, models.floatGraph);
  if (!origin) return std::nullopt;
  return ValuePair{models.timeline.result().type(value), *origin,
                   models.floatGraph.type(origin->from)};
}

Tensor ValuePair::reference(const Captured& floats) const {
  return inOrderOf(realValues(floats.at(origin.from), originType), *this);
}

Tensor ValuePair::stored(const Captured& floats) const {
  if (type.element == originType.element && type.quant == originType.quant) {
    return inOrderOf(floats.at(origin.from), *this);
  }
  return type.quant ? quantize(reference(floats), type.element, *type.quant)
                    : cast(reference(floats), type.element);
}

std::optional<LayerPair> LayerPair::of(const ComparedModels& models, const Node& node) {
  const Graph& graph = models.timeline.result();
  if (node.output() == ValueId::None || !isFloat(graph.type(node.output()).realElement())) {
    return std::nullopt;
  }
  const std::optional<ValuePair> output = ValuePair::of(models, node.output());
  if (!output) return std::nullopt;
  LayerPair layer{&node, {}, *output, visibleRangeAt(models, node, *output)};
  for (const ValueId input : node.inputs) {
    const bool computed =
        input != ValueId::None && !graph.constant(input) && !unpackerOf(graph, input);
    layer.inputs.push_back(computed ? ValuePair::of(models, input) : std::nullopt);
    // As the gate of a hard-swish that was spelled out.
    if (computed && !layer.inputs.back() &&
        (input == node.input(0) || !followsFrom(graph, input, node.input(0))))
      return std::nullopt;
  }
  return layer;
}

bool onlyMovesCodes(const Graph& graph, const Node& node) {
  return graph.describe(node).category == OpCategory::Movement && node.output() != ValueId::None &&
         graph.type(node.output()).quant && !graph.isOutput(node.output());
}

std::vector<LayerPair> layerPairs(const ComparedModels& models, const Padding& padding) {
  const Graph& graph = models.timeline.result();
  std::vector<LayerPair> layers;
  for (const Node* node : graph.executionOrder()) {
    if (unpackerOf(graph, node->output())) continue;
    const OpCategory category = graph.describe(*node).category;
    const bool added = !models.floatGraph.findNode(node->id);
    if (added && category == OpCategory::Conversion) continue;
    std::optional<LayerPair> layer = LayerPair::of(models, *node);
    if (!layer) continue;
    const ValueId origin = layer->output.origin.from;
    const bool joinsForAWhile = node->is(OpKind::Concat) && isTakenApart(models.floatGraph, origin);
    if (onlyMovesCodes(graph, *node) && !joinsForAWhile) continue;
    if (layer->output.originType.shape == layer->output.type.shape) {
      layer->metric = TensorMetric::of(models.floatGraph, origin,
                                       layer->output.type.element == ElementType::Int8, padding);
    }
    layers.push_back(std::move(*layer));
  }
  return layers;
}

Result<std::vector<Tensor>> floatInputs(const ComparedModels& models, const SampleSet& samples,
                                        int64_t index) {
  std::vector<Tensor> inputs = TRY(samples.load(index));
  const Graph& source = models.timeline.edited();
  for (size_t i = 0; models.dequantized && i < inputs.size(); ++i) {
    const TensorType& type = source.type(source.inputs()[i].value);
    if (type.quant) inputs[i] = realValues(inputs[i], type);
  }
  return inputs;
}

const Node* unpackerOf(const Graph& graph, ValueId value) {
  const Node* node = graph.producer(value);
  if (!node || !(node->is(OpKind::Dequantize) || node->is(OpKind::Densify))) return nullptr;
  const ValueId stored = node->input(0);
  return graph.constant(stored) || graph.producer(stored, OpKind::Densify) ? node : nullptr;
}

Result<std::vector<Tensor>> convertedInputs(const ComparedModels& models, const Captured& floats,
                                            const States& states) {
  std::vector<Tensor> inputs;
  for (const Port& port : models.timeline.result().inputs()) {
    const std::optional<ValuePair> twin = ValuePair::of(models, port.value);
    if (!twin) return fail("Input '{}' has no counterpart in the float model.", port.name);
    const auto state = states.find(inputs.size());
    inputs.push_back(state == states.end() ? twin->stored(floats)
                                           : storedValues(state->second, twin->type));
  }
  return inputs;
}

Result<LayerTensors> layerTensors(const ComparedModels& models, const SampleSet& samples,
                                  int64_t sample, NodeId node) {
  const Graph& graph = models.timeline.result();
  const std::optional<LayerPair> layer = LayerPair::of(models, graph.node(node));
  if (!layer) return fail("'{}' has no counterpart in the float model.", graph.node(node).name);

  const Engine probe = TRY(floatEngine(models.floatGraph, {layer->output.origin.from}));
  const Engine device = TRY(deviceEngine(graph, {layer->node->output()}, {models.rounding}));
  const std::vector<Tensor> loaded = TRY(floatInputs(models, samples, sample));
  const Captured floats = TRY(probe.capture(loaded));
  const std::vector<Tensor> inputs =
      TRY(convertedInputs(models, floats, samples.convertedStates(sample)));
  return LayerTensors{layer->output.reference(floats),
                      realValues(TRY(device.run(inputs))[0], layer->output.type)};
}

}  // namespace lowerdeck
