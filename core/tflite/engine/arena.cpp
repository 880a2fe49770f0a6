#include "core/tflite/engine/arena.h"

#include <algorithm>
#include <cstring>

#include "core/run/engine.h"

namespace lowerdeck::device {

using kernels::fast::withSlack;

static_assert(Tensor::kSlack >= kernels::fast::kSlack);

int64_t ArenaPlanner::reserve(int64_t bytes) {
  const int64_t needed = withSlack(bytes);
  const auto gap = std::ranges::find_if(
      gaps_, [&](const auto& one) { return one.second - one.first >= needed; });
  const auto [offset, gapEnd] = *gap;
  gaps_.erase(gap);
  if (offset + needed < gapEnd) gaps_[offset + needed] = gapEnd;
  ends_[offset] = offset + needed;
  size_ = std::max(size_, offset + needed);
  return offset;
}

void ArenaPlanner::release(int64_t offset) {
  const auto buffer = ends_.extract(offset);
  if (!buffer) return;
  const auto after = gaps_.extract(buffer.mapped());
  const auto next = gaps_.lower_bound(offset);
  const bool joinsEarlier = next != gaps_.begin() && std::prev(next)->second == offset;
  gaps_[joinsEarlier ? std::prev(next)->first : offset] = after ? after.mapped() : buffer.mapped();
}

int64_t byteSizeOf(const TensorType& type) { return type.sizeOrZero() * sizeOf(type.element); }

Tensor borrowedTensor(const TensorType& type, const std::byte* elements) {
  return {type.element, type.shape, {nullptr, {elements, static_cast<size_t>(byteSizeOf(type))}}};
}

void copyElements(const Tensor& tensor, std::byte* to) {
  if (tensor.size() > 0 && sizeOf(tensor.element()) > 0) {
    std::memcpy(to, tensor.bytes().data(), tensor.bytes().size());
  }
}

Tensor runAlone(const kernels::fast::Kernel& kernel, std::span<const Tensor> operands,
                const TensorType& output) {
  if (kernel.overlap == kernels::fast::Overlap::Copies) {
    // Only a tensor that owns its memory has slack.
    const Tensor& original = operands[kernel.operands[0]];
    if (original.hasSlack() && original.size() == elementCount(output.shape)) {
      return original.reshaped(output.shape);
    }
  }
  std::vector<Tensor> copies;
  std::vector<const std::byte*> inputs;
  for (const size_t operand : kernel.operands) {
    const Tensor& tensor = operands[operand];
    inputs.push_back(
        (tensor.hasSlack() ? tensor : copies.emplace_back(ownCopyOf(tensor))).bytes().data());
  }
  Tensor result = Tensor::uninitialized(output.element, output.shape);
  Tensor scratch = Tensor::uninitialized(ElementType::UInt8, {kernel.scratchBytes});
  kernel.run({inputs.data(), result.mutableBytes().data(), scratch.mutableBytes().data()});
  return result;
}

}  // namespace lowerdeck::device
