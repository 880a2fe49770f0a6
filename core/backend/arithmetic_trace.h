#pragma once

#include <optional>
#include <vector>

#include "core/kernels/coding.h"
#include "core/tensor/tensor.h"

namespace lowerdeck {

// The operands of the float layer that a quantized one was made from: float32, with their elements
// in the order of the quantized node's own. Tensor() will do for a bias that it lacks.
struct FloatOperands {
  Tensor input;
  Tensor weights;
  Tensor bias;
};

// One number of the trace, three ways.
struct TracedNumber {
  int64_t integer = 0;            // What the device holds.
  double real = 0;                // What that stands for.
  std::optional<double> inFloat;  // The float layer's own, if its operands were given.
};

// One term of the sum. Taps in the padding add nothing, and are left out.
struct TracedTap {
  // Its place in the filter. A dense layer has row 0 and column 0, and a depthwise one depth 0.
  int64_t row = 0;
  int64_t column = 0;
  int64_t depth = 0;
  int64_t inputIndex = 0;  // Row-major, as all indices here.
  int64_t weightIndex = 0;

  TracedNumber input;    // The code as stored.
  TracedNumber weight;   // The code as stored.
  TracedNumber product;  // (input - its zero point) * (weight - its zero point)
};

// How one output value of a convolution or dense layer comes about, in the device's order.
struct ArithmeticTrace {
  int64_t channel = 0;
  kernels::Coding input;
  kernels::Coding weights;  // Of this channel.
  kernels::Coding output;   // Its zero point is added to `rescaled`.

  std::vector<TracedTap> taps;
  // These three count input * weight steps.
  TracedNumber sum;  // Of the products.
  TracedNumber bias;
  TracedNumber accumulator;  // sum + bias

  // The factor is value * 2^(shift - 31). For a 64-bit accumulator the device rounds the value to
  // its upper 16 bits first, and so it is here.
  kernels::Multiplier multiplier;
  std::optional<float> factor;  // In its place, where the device rescales in float.
  int accumulatorBits = 32;
  // After the first of two roundings: accumulator * value / 2^31, with any left shift but not yet
  // the right shift. Nothing where the device rounds once.
  std::optional<TracedNumber> multiplied;
  TracedNumber rescaled;     // After the last rounding, in output steps.
  TracedNumber unclamped;    // With the zero point.
  kernels::CodeRange clamp;  // The activation's limits, within the type's.
  TracedNumber result;       // In float, after the activation.
};

}  // namespace lowerdeck
