#pragma once

#include <unordered_map>
#include <unordered_set>
#include <vector>

#include "core/backends/backends.h"
#include "core/base/ids.h"
#include "core/quant/fix.h"
#include "core/quant/scheme.h"
#include "core/tensor/element_type.h"

namespace lowerdeck {

struct RangeFix {
  // SearchRange and WidenRange give the range; any other only bounds what the method chooses.
  FixKind kind = FixKind::SearchRange;
  RealRange range;
};

// What a recipe's fixes ask of the Quantize pass.
struct FixRequest {
  std::unordered_map<ValueId, RangeFix> int8Ranges;
  std::unordered_set<ValueId> widened;         // Where they are int16.
  std::unordered_map<NodeId, FixKind> refits;  // RoundWeights or CorrectBias.
  bool fitsQuickly = false;                    // On fewer pixels.
};

// Ranges that hold whatever calibration saw: for masks, and for values that were made after it.
using KnownRanges = std::unordered_map<ValueId, RealRange>;

// What a recipe asks of the nodes of one lowered graph.
struct SchemeRequest {
  Precision precision = Precision::Int8;
  Target target = defaultTarget();
  QuantizationOptions options;
  std::unordered_map<NodeId, LayerOverride> overrides;  // options.layers, for each node.
  FixRequest fixes;
  KnownRanges knownRanges;

  const LayerOverride& overrideOf(NodeId node) const;
  // The whole model's scheme with an override on top. Where the override names only the weights'
  // type or only the activations', the other follows if it must: float weights bring float
  // activations, for one.
  LayerScheme schemeWith(const LayerOverride& layer) const;
};

ElementType elementOf(WeightType type);
ElementType elementOf(ActivationType type);

// Whether the options ask for fewer bits or for blocks in a way that the target has.
bool packsAllWeights(const TargetInfo& target, Precision precision, Packing packing);

}  // namespace lowerdeck
