#include "core/tflite/engine/arena.h"

#include <algorithm>
#include <cstring>
#include <memory>

namespace lowerdeck::device {
namespace {

using kernels::fast::withSlack;

Tensor tensorIn(const TensorType& type, std::shared_ptr<const void> owner,
                const std::byte* elements) {
  return {type.element,
          type.shape,
          {std::move(owner), {elements, static_cast<size_t>(byteSizeOf(type))}}};
}

}  // namespace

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

std::shared_ptr<std::byte> allocateArena(int64_t bytes) {
  // An aligned operator new is several times slower, and small results are many.
  size_t room = bytes + kernels::fast::kAlignment;
  const std::shared_ptr<void> block(::operator new(room),
                                    [](void* memory) { ::operator delete(memory); });
  void* start = block.get();
  return {block,
          static_cast<std::byte*>(std::align(kernels::fast::kAlignment, bytes, start, room))};
}

Tensor borrowedTensor(const TensorType& type, const std::byte* elements) {
  return tensorIn(type, nullptr, elements);
}

void copyElements(const Tensor& tensor, std::byte* to) {
  if (tensor.size() > 0 && sizeOf(tensor.element()) > 0) {
    std::memcpy(to, tensor.bytes().data(), tensor.bytes().size());
  }
}

Tensor runAlone(const kernels::fast::Kernel& kernel, std::span<const Tensor> operands,
                const TensorType& output) {
  std::vector<std::shared_ptr<std::byte>> copies;  // A tensor has no slack.
  std::vector<const std::byte*> inputs;
  for (const size_t operand : kernel.operands) {
    const Tensor& tensor = operands[operand];
    copies.push_back(allocateArena(withSlack(std::ssize(tensor.bytes()))));
    copyElements(tensor, copies.back().get());
    inputs.push_back(copies.back().get());
  }
  const std::shared_ptr<std::byte> result = allocateArena(withSlack(byteSizeOf(output)));
  kernel.run({inputs.data(), result.get(), allocateArena(withSlack(kernel.scratchBytes)).get()});
  return tensorIn(output, result, result.get());
}

}  // namespace lowerdeck::device
