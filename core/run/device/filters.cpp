#include "core/run/device/filters.h"

#include "core/kernels/products.h"

namespace lowerdeck::device {

std::optional<FilterLayout> filterLayoutOf(const Op& op) {
  const std::optional<tfl::Builtin> builtin = tfl::builtinOf(op);
  if (!builtin) return std::nullopt;
  switch (*builtin) {
    case tfl::Builtin::Conv2D:
    case tfl::Builtin::FullyConnected:
    case tfl::Builtin::MtkFullyConnected:
      return FilterLayout{};
    case tfl::Builtin::DepthwiseConv2D:
      return FilterLayout{.axis = 3};
    case tfl::Builtin::TransposeConv:
      return FilterLayout{.data = 2, .bias = 3};
    default:
      return std::nullopt;
  }
}

kernels::Multiplier filterMultiplier(tfl::Builtin /*builtin*/, float inputScale,
                                     const QuantParams& filters, int64_t channel,
                                     float outputScale) {
  return kernels::channelMultiplier(inputScale, filters.scale(channel), outputScale);
}

}  // namespace lowerdeck::device
