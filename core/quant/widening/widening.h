#pragma once

#include <map>
#include <set>
#include <string>
#include <vector>

#include "core/quant/calibration.h"
#include "core/quant/scheme_request.h"
#include "core/samples/sample_source.h"

// Finds the places where int8 activations cannot hold what a model computes, from its structure and
// its calibration. Whether it pays to widen them is for a measurement to say.
namespace lowerdeck {

// The dearest to run come first.
enum class WideningKind {
  AttentionScores,
  ResidualWriter,
  Spectrum,
  LongSoftmax,
  Divisor,
  Normalization,
  UnlikeRanges,
  State,
  CoarseValue,
  Mask,
};

// Some nodes that get wider activations together.
struct Widening {
  WideningKind kind = WideningKind::CoarseValue;
  NodeId site = NodeId::None;  // The node that gives the reason.
  std::set<NodeId> nodes;      // Only those that would have integer activations.
  std::string cause;           // A sentence.
  KnownRanges ranges;          // For a mask: ranges that leave out its sentinel.
  // With Int8 only the ranges change. A node that has no int16 kernel stays as it is.
  ActivationType to = ActivationType::Float;
  bool floatWeights = false;  // Even where a layer could keep int8 ones.
  double usualSteps = 0;      // For a coarse value: how many int8 steps a usual one is worth.
};

// In all of these, `graph` is a lowered float graph, and the other arguments are of that graph.

// Masks and sentinels, such as the minus infinity before a softmax.
std::vector<Widening> findMasks(const Graph& graph, const SchemeRequest& request,
                                const Calibration& calibration);

// What reads an input that is fed back, and what gives its output, as far as the nearest layers.
std::vector<Widening> findStatePaths(const Graph& graph, const SchemeRequest& request,
                                     const Calibration& calibration, const StatePairs& states);

// All kinds but those and CoarseValue.
std::vector<Widening> findWidenings(const Graph& graph, const SchemeRequest& request,
                                    const Calibration& calibration);

// One for each integer activation. Those whose usual values get the fewest codes, and that are
// cheapest to widen, come first.
std::vector<Widening> rankCoarseValues(const Graph& graph, const SchemeRequest& request,
                                       const Calibration& calibration);

// The settings that carry it out, for the nodes whose types the request leaves open.
std::map<NodeId, LayerOverride> overridesFor(const Widening& widening, const Graph& graph,
                                             const SchemeRequest& request);

}  // namespace lowerdeck
