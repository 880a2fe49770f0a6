#pragma once

#include <map>

#include "core/kernels/fast/kernel.h"
#include "core/tensor/tensor.h"
#include "core/tensor/tensor_type.h"

namespace lowerdeck::device {

// Gives buffers their places in one block of memory, as they come and go. Each takes the lowest gap
// that fits, which is the likeliest to be in the cache still.
class ArenaPlanner {
 public:
  // The offset of a buffer with the fast kernels' alignment and slack.
  int64_t reserve(int64_t bytes);
  void release(int64_t offset);
  int64_t size() const { return size_; }

 private:
  std::map<int64_t, int64_t> ends_;                  // Of the buffers in use, by their start.
  std::map<int64_t, int64_t> gaps_{{0, INT64_MAX}};  // Likewise of what lies between them.
  int64_t size_ = 0;
};

int64_t byteSizeOf(const TensorType& type);  // 0 unless the shape is static.

// A tensor that is valid for as long as the memory is.
Tensor borrowedTensor(const TensorType& type, const std::byte* elements);
void copyElements(const Tensor& tensor, std::byte* to);

// Runs a fast kernel outside a plan. It reads only its own of the operands.
Tensor runAlone(const kernels::fast::Kernel& kernel, std::span<const Tensor> operands,
                const TensorType& output);

}  // namespace lowerdeck::device
