#include "core/run/device/filters.h"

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

}  // namespace lowerdeck::device
