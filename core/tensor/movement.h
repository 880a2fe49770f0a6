#pragma once

#include <span>

#include "core/tensor/tensor.h"

// Rearranging elements of any fixed-size type. The callers have checked the arguments.
namespace lowerdeck {

Tensor transpose(const Tensor& tensor, const Permutation& permutation);

// Along axis i it takes shape[i] elements, from starts[i] in steps of steps[i] (which may be < 0).
Tensor slice(const Tensor& tensor, const Ints& starts, const Ints& steps, const Shape& shape);
// `count` indices of one axis, from `start`.
Tensor sliceAxis(const Tensor& tensor, int64_t axis, int64_t start, int64_t count);

Tensor broadcastTo(const Tensor& tensor, const Shape& shape);

Tensor concat(std::span<const Tensor> parts, int64_t axis);

// Negative indices count from the end. Fails on one that is out of range.
Result<Tensor> gather(const Tensor& tensor, const Tensor& indices, int64_t axis);

// `fill` is one element of the tensor's type.
Tensor pad(const Tensor& tensor, const Ints& before, const Ints& after, const Tensor& fill);

// Cut off or padded with zeros at the end of each axis. Of another rank, it is all zeros.
Tensor resized(const Tensor& tensor, const Shape& shape);

}  // namespace lowerdeck
