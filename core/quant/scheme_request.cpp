#include "core/quant/scheme_request.h"

#include <array>

namespace lowerdeck {
namespace {

LayerScheme typesOf(Precision precision) {
  constexpr std::array<LayerScheme, 6> kTypes{{{WeightType::Float, ActivationType::Float},
                                               {WeightType::Fp16, ActivationType::Float},
                                               {WeightType::Int8, ActivationType::Float},
                                               {WeightType::Int8, ActivationType::Int8},
                                               {WeightType::Int8, ActivationType::Int16},
                                               {WeightType::Int4, ActivationType::Int8}}};
  return kTypes.at(static_cast<size_t>(precision));
}

}  // namespace

const LayerOverride& SchemeRequest::overrideOf(NodeId node) const {
  static const LayerOverride kNone;
  return overrides.contains(node) ? overrides.at(node) : kNone;
}

LayerScheme SchemeRequest::schemeWith(const LayerOverride& layer) const {
  LayerScheme scheme = typesOf(precision);
  const bool packsAll = packsAllWeights(*target, precision, options.packing);
  const int bits =
      precision == Precision::Int4 ? std::min(options.packing.bits, 4) : options.packing.bits;
  if (packsAll) scheme = {bits <= 4 ? WeightType::Int4 : WeightType::Int8, ActivationType::Float};
  if (layer.activations && layer.activations != scheme.activations) {
    scheme.activations = *layer.activations;
    scheme.weights =
        scheme.activations == ActivationType::Float ? WeightType::Float : WeightType::Int8;
  }
  scheme.weights = layer.weights.value_or(scheme.weights);
  if (!layer.activations && isFloat(elementOf(scheme.weights))) {
    scheme.activations = ActivationType::Float;
  }
  if (!layer.activations && scheme.weights == WeightType::Int4) {
    scheme.activations =
        target->packsWeights || packsAll ? ActivationType::Float : ActivationType::Int8;
  }
  if ((target->packsWeights || (packsAll && scheme.weights == WeightType::Int4)) &&
      scheme.activations == ActivationType::Float && isInteger(elementOf(scheme.weights))) {
    scheme.packing = {layer.weights || !packsAll ? rangeOf(elementOf(scheme.weights)).bits() : bits,
                      options.packing.block, /*hasShortScales=*/!target->packsWeights};
  }
  scheme.scales = layer.scales.value_or(options.scales);
  const bool takesZeroPoints =
      (scheme.packing && target->packsWeights && scheme.scales == WeightScales::PerChannel) ||
      (target->asymmetricWeights && scheme.activations == ActivationType::Int8);
  scheme.symmetry = layer.symmetry.value_or(options.symmetry.value_or(
      takesZeroPoints ? WeightSymmetry::Asymmetric : WeightSymmetry::Symmetric));
  scheme.ranges = layer.ranges.value_or(options.ranges);
  scheme.limits = layer.limits;
  return scheme;
}

ElementType elementOf(WeightType type) {
  using enum ElementType;
  return std::array{Int4, Int8, Float16, Float32}.at(static_cast<size_t>(type));
}

ElementType elementOf(ActivationType type) {
  using enum ElementType;
  return std::array{Int8, Int16, Float32}.at(static_cast<size_t>(type));
}

bool packsAllWeights(const TargetInfo& target, Precision precision, Packing packing) {
  if (target.packsWeights) return isPackable(precision);
  return target.runsFloat && precision == Precision::Dynamic && packing.bits == 4 &&
         packing.block % 32 == 0;
}

}  // namespace lowerdeck
