#pragma once

#include "core/graph/op.h"

// MNN's int8 arithmetic is in float32: whole sums, a multiplication, a clamp, and rounding with
// ties away from zero.
namespace lowerdeck::mnn {

// code = (sum + before) * factor + after, for each output channel.
struct Rescaling {
  std::vector<float> before;
  std::vector<float> factors;
  std::vector<float> after;
};

// `bias` may be null. A depthwise layer cuts its bias and the zero point to whole steps of the sum.
Rescaling rescalingOf(const QuantParams& input, const QuantParams& weights, const Value* bias,
                      const QuantParams& output, int64_t channels, bool isDepthwise);

IntegerRange codesWithin(const QuantParams& quant, Activation clamp);

}  // namespace lowerdeck::mnn
