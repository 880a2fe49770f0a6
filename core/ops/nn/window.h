#pragma once

#include <vector>

#include "core/graph/op.h"

namespace lowerdeck {

enum class AxisOrder { ChannelsFirst, ChannelsLast };

inline int64_t channelAxis(AxisOrder order, int64_t rank) {
  return order == AxisOrder::ChannelsFirst ? 1 : rank - 1;
}
Shape spatialShape(const Shape& shape, AxisOrder order);
Shape imageShape(int64_t batch, int64_t channels, const Shape& spatial, AxisOrder order);

// How a kernel slides, with one entry for each spatial axis.
struct Window {
  Ints kernel;
  Ints strides;
  Ints dilations;
  Ints padsBefore;
  Ints padsAfter;
  // The padding is SAME for a size that is free, so the pads say nothing.
  bool padsFollowSize = false;

  int64_t rank() const { return std::ssize(kernel); }
  // The span of the dilated kernel.
  int64_t reach(int64_t axis) const { return (kernel[axis] - 1) * dilations[axis] + 1; }
  bool isPadded() const;
  Ints onnxPads() const;  // All starts, then all ends.
  // Fails when a kernel does not fit, or a stride or dilation is not positive.
  Result<Shape> outputShape(const Shape& spatialInput) const;
  // The same window with the padding that TFLite calls SAME and ONNX SAME_UPPER.
  Window withSamePadding(const Shape& spatialInput) const;
  std::vector<Property> properties() const;
  bool operator==(const Window&) const = default;
};

}  // namespace lowerdeck
