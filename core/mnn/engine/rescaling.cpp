#include "core/mnn/engine/rescaling.h"

#include <cmath>

#include "core/backend/activation_bounds.h"
#include "core/tensor/quantize.h"

namespace lowerdeck::mnn {

Rescaling rescalingOf(const QuantParams& input, const QuantParams& weights, const Value* bias,
                      const QuantParams& output, int64_t channels, bool isDepthwise) {
  const std::vector<float> biases = bias ? realValues(bias->constant.load(), bias->type).toFloats()
                                         : std::vector<float>(channels);
  const auto zero = static_cast<float>(output.zeroPoint());
  Rescaling rescaling;
  for (int64_t c = 0; c < channels; ++c) {
    const float step =
        input.scale() * (isDepthwise ? std::max(weights.scale(c), 1e-6F) : weights.scale(c));
    const float factor = rescaling.factors.emplace_back(step / output.scale());
    const float steps =
        bias && bias->type.quant ? std::round(biases[c] / step) : std::trunc(biases[c] / step);
    rescaling.before.push_back(isDepthwise ? steps + std::trunc(zero / factor) : 0);
    rescaling.after.push_back(isDepthwise ? 0 : biases[c] / output.scale() + zero);
  }
  return rescaling;
}

IntegerRange codesWithin(const QuantParams& quant, Activation clamp) {
  const auto [low, high] = boundsOf(clamp);
  const Ints codes = quantize(Tensor::list<float>({low, high}), ElementType::Int8, quant).toInts();
  return {codes[0], codes[1]};
}

}  // namespace lowerdeck::mnn
