#pragma once

#include <functional>

#include "core/edit/draft.h"

// What edits of a quantized model need, so that its integer kernels still fit together.
namespace lowerdeck::edit {

// The same numbers stored as `like` stores its own, through a new QUANTIZE or DEQUANTIZE if needed.
Result<ValueId> codedLike(Draft& draft, ValueId value, const TensorType& like);

// Gives the numbers that a quantized constant stands for.
using RealsOf = std::function<Tensor(const Value&)>;

// Gives a tensor other scales and zero points. The tensors that must share them follow, and so do
// the biases of the layers that read any of them. Returns how many others changed.
Result<int64_t> recode(Draft& draft, ValueId tensor, const QuantParams& quant,
                       const RealsOf& realsOf);

// How many times coarser each channel's scale must be for its codes to reach all of the numbers.
// It is 1 where they do.
std::vector<float> overshootOf(const Tensor& reals, const TensorType& type);

}  // namespace lowerdeck::edit
