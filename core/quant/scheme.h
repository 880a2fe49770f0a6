#pragma once

#include <map>
#include <optional>
#include <string>

// What the user can choose about quantization.
namespace lowerdeck {

// The scheme of the whole model.
enum class Precision {
  Float,
  Fp16,     // float16 weights, float activations
  Dynamic,  // int8 weights, float activations
  Int8,
  Int16,  // int8 weights, int16 activations
  Int4,   // int4 weights, int8 activations
};

// Whether its activations are integers, whose ranges come from calibration samples.
constexpr bool needsSamples(Precision precision) {
  return precision == Precision::Int8 || precision == Precision::Int16 ||
         precision == Precision::Int4;
}

// On a target that packs weights, these two do so, and keep float activations.
constexpr bool isPackable(Precision precision) {
  return precision == Precision::Dynamic || precision == Precision::Int4;
}

enum class WeightType { Int4, Int8, Fp16, Float };
enum class ActivationType { Int8, Int16, Float };
enum class WeightScales { PerChannel, PerTensor };
enum class WeightSymmetry { Symmetric, Asymmetric };
enum class RangeMethod { MinMax, Percentile, LeastSquares, KlDivergence, Auto };

struct RealRange {
  float min = 0;
  float max = 0;

  bool contains(RealRange other) const { return min <= other.min && other.max <= max; }
  RealRange joined(RealRange other) const;
  bool operator==(const RealRange&) const = default;
};

// The weights of a float layer, on a target that packs them.
struct Packing {
  int bits = 8;
  int block = 0;  // Input channels that share a scale; 0 for all.
  // A block's scale must be both a float16, which the file stores, and a bfloat16, which LiteRT's
  // default delegate computes with.
  bool hasShortScales = false;

  bool operator==(const Packing&) const = default;
};

// How one layer is quantized.
struct LayerScheme {
  WeightType weights = WeightType::Int8;
  ActivationType activations = ActivationType::Int8;
  WeightScales scales = WeightScales::PerChannel;
  WeightSymmetry symmetry = WeightSymmetry::Symmetric;
  RangeMethod ranges = RangeMethod::Auto;
  std::optional<RealRange> limits;  // Of its output, in place of what `ranges` would give.
  std::optional<Packing> packing;

  bool operator==(const LayerScheme&) const = default;
};

// What is missing follows the whole model.
struct LayerOverride {
  std::optional<WeightType> weights;
  std::optional<ActivationType> activations;
  std::optional<WeightScales> scales;
  std::optional<WeightSymmetry> symmetry;
  std::optional<RangeMethod> ranges;
  std::optional<RealRange> limits;

  bool operator==(const LayerOverride&) const = default;
};

// The part of a recipe that refines its Precision.
struct QuantizationOptions {
  WeightScales scales = WeightScales::PerChannel;
  std::optional<WeightSymmetry> symmetry;  // Unless it is given, it follows the target.
  RangeMethod ranges = RangeMethod::Auto;
  double percentile = 99.99;  // The share of the values that RangeMethod::Percentile keeps.
  // By the name of a source node, for all that became of it. A lowered node's name is its source's
  // or else addresses it alone, so Node::name is always a valid key.
  std::map<std::string, LayerOverride> layers;
  Packing packing;

  bool operator==(const QuantizationOptions&) const = default;
};

}  // namespace lowerdeck
