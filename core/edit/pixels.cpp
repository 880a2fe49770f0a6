#include "core/edit/pixels.h"

#include <algorithm>

#include "core/tensor/movement.h"

namespace lowerdeck {

Result<std::optional<int64_t>> channelAxisFor(const edit::BakePreprocessing& edit,
                                              const TensorType& input, ModelFormat format) {
  const int64_t channels =
      std::max({std::ssize(edit.mean), std::ssize(edit.std), int64_t{edit.bgr ? 3 : 1}});
  for (const auto* values : {&edit.mean, &edit.std}) {
    if (values->size() == 1 || std::ssize(*values) == channels) continue;
    return fail("Give the mean and the std one value each, or one for each channel.");
  }
  if (channels == 1) return std::optional<int64_t>();
  Ints axes{input.rank() == 3 ? 0 : 1, input.rank() - 1};
  if (format == ModelFormat::Tflite) std::ranges::reverse(axes);
  for (const int64_t axis : axes) {
    if (input.rank() > 1 && input.shape[axis] == channels) return std::optional(axis);
  }
  return fail("'{}' is {}, which does not have {} channels.", edit.input, shapeText(input.shape),
              channels);
}

Tensor pixelsFor(const Tensor& input, const edit::BakePreprocessing& edit,
                 std::optional<int64_t> axis) {
  std::vector<float> values = input.toFloats();
  const int64_t stride = axis ? stridesOf(input.shape())[*axis] : 1;
  const int64_t channels = axis ? input.shape()[*axis] : 1;
  for (int64_t i = 0; i < std::ssize(values); ++i) {
    const auto channel = static_cast<size_t>(i / stride % channels);
    values[i] = static_cast<float>(values[i] * edit.std[channel % edit.std.size()] +
                                   edit.mean[channel % edit.mean.size()]);
  }
  Tensor pixels = Tensor::of(input.shape(), values);
  if (!edit.bgr) return pixels;
  Ints starts(input.shape().size(), 0);
  Ints steps(input.shape().size(), 1);
  starts[*axis] = channels - 1;
  steps[*axis] = -1;
  return slice(pixels, starts, steps, input.shape());
}

}  // namespace lowerdeck
