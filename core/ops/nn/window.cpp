#include "core/ops/nn/window.h"

#include <algorithm>

#include "core/base/text.h"

namespace lowerdeck {

Shape spatialShape(const Shape& shape, AxisOrder order) {
  CHECK(shape.size() >= 2);
  return order == AxisOrder::ChannelsFirst ? Shape(shape.begin() + 2, shape.end())
                                           : Shape(shape.begin() + 1, shape.end() - 1);
}

Shape imageShape(int64_t batch, int64_t channels, const Shape& spatial, AxisOrder order) {
  Shape shape{batch};
  shape.insert(shape.end(), spatial.begin(), spatial.end());
  shape.insert(shape.begin() + channelAxis(order, std::ssize(shape) + 1), channels);
  return shape;
}

bool Window::isPadded() const {
  return padsFollowSize || std::ranges::any_of(onnxPads(), [](int64_t pad) { return pad != 0; });
}

Ints Window::onnxPads() const {
  Ints pads = padsBefore;
  pads.insert(pads.end(), padsAfter.begin(), padsAfter.end());
  return pads;
}

Result<Shape> Window::outputShape(const Shape& spatialInput) const {
  if (std::ssize(spatialInput) != rank()) {
    return fail("The kernel has {} axes, but the input has {} after batch and channels.", rank(),
                spatialInput.size());
  }
  Shape output;
  for (int64_t axis = 0; axis < rank(); ++axis) {
    if (kernel[axis] < 1 || strides[axis] < 1 || dilations[axis] < 1) {
      return fail(
          "The kernel is [{}], the strides [{}] and the dilations [{}]; all must be positive.",
          listText(kernel), listText(strides), listText(dilations));
    }
    const int64_t padded = spatialInput[axis] + padsBefore[axis] + padsAfter[axis];
    if (spatialInput[axis] >= 0 && padded < reach(axis)) {
      return fail("The kernel spans {} positions, but the padded input has only {}.", reach(axis),
                  padded);
    }
    output.push_back(spatialInput[axis] < 0 ? kFreeDim
                                            : (padded - reach(axis)) / strides[axis] + 1);
  }
  return output;
}

Window Window::withSamePadding(const Shape& spatialInput) const {
  Window same = *this;
  same.padsBefore = same.padsAfter = Ints(rank());
  for (int64_t axis = 0; axis < rank(); ++axis) {
    const int64_t stride = std::max<int64_t>(strides[axis], 1);  // outputShape() refuses less.
    same.padsFollowSize |= spatialInput[axis] == kFreeDim && stride > 1 && reach(axis) > 1;
    const int64_t size = spatialInput[axis] == kFreeDim ? 1 : spatialInput[axis];
    const int64_t output = (size + stride - 1) / stride;
    const int64_t total = std::max<int64_t>((output - 1) * stride + reach(axis) - size, 0);
    same.padsBefore[axis] = total / 2;
    same.padsAfter[axis] = total - total / 2;
  }
  return same;
}

std::vector<Property> Window::properties() const {
  return {{"kernel", shapeText(kernel)},
          {"strides", listText(strides)},
          {"dilations", listText(dilations)},
          {"pads", padsFollowSize ? "SAME" : listText(onnxPads())}};
}

}  // namespace lowerdeck
