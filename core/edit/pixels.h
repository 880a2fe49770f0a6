#pragma once

#include "core/edit/edit.h"
#include "core/graph/graph.h"

namespace lowerdeck {

// The axis of an input that counts the channels that the edit has a mean, a std or an order for.
// Nothing if it treats all elements alike. Of two that fit, it is the format's usual one.
Result<std::optional<int64_t>> channelAxisFor(const edit::BakePreprocessing& edit,
                                              const TensorType& input, ModelFormat format);

// The pixels that the baked preprocessing turns into this float32 input.
Tensor pixelsFor(const Tensor& input, const edit::BakePreprocessing& edit,
                 std::optional<int64_t> axis);

}  // namespace lowerdeck
