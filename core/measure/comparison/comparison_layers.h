#pragma once

#include "core/kernels/coding.h"
#include "core/measure/comparison/comparison.h"
#include "core/measure/metric.h"
#include "core/run/checks/step_check.h"

// Lines the values of a converted graph up with those of its float graph.
namespace lowerdeck {

// A value of the converted graph, and the one that it stands for in the float graph.
struct ValuePair {
  TensorType type;
  Derivation origin;
  TensorType originType;

  static std::optional<ValuePair> of(const ComparedModels& models, ValueId value);

  // What the float graph held, in this value's axis order: as real numbers, and in its own type.
  Tensor reference(const Captured& floats) const;
  Tensor stored(const Captured& floats) const;
};

struct LayerPair {
  const Node* node = nullptr;
  std::vector<std::optional<ValuePair>> inputs;  // Missing for weights, omitted ones and gates.
  ValuePair output;                              // The first.
  kernels::Bounds visible;  // Float values beyond it count as its ends: no reader can tell.
  std::optional<TensorMetric> metric;  // Where the plain difference would mislead.

  // Nothing unless the node's output is a tensor of real numbers that the float graph has too.
  static std::optional<LayerPair> of(const ComparedModels& models, const Node& node);
};

// In execution order. Left out are the conversions that quantization added, the nodes that unpack
// weights, and those that only move codes, unless they join what is taken apart again.
std::vector<LayerPair> layerPairs(const ComparedModels& models, const Padding& padding);

// Such a node makes no error, and listing it would repeat that of the layer before. One that gives
// an output does not count.
bool onlyMovesCodes(const Graph& graph, const Node& node);

// A sample, as the float graph takes it.
Result<std::vector<Tensor>> floatInputs(const ComparedModels& models, const SampleSet& samples,
                                        int64_t index);

// The node that unpacks this value from a constant, such as float16 weights; or null.
const Node* unpackerOf(const Graph& graph, ValueId value);

// A sample of the float graph, as the converted graph takes it with its own states.
Result<std::vector<Tensor>> convertedInputs(const ComparedModels& models, const Captured& floats,
                                            const States& states);

}  // namespace lowerdeck
