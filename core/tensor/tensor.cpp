#include "core/tensor/tensor.h"

#include <memory>
#include <utility>

namespace lowerdeck {
namespace {

SharedBytes zeroedBytes(size_t size) {
  // Words, so that every element type is aligned.
  const auto words = std::make_shared<std::vector<uint64_t>>(size / sizeof(uint64_t) + 1);
  return {words, {reinterpret_cast<const std::byte*>(words->data()), size}};
}

}  // namespace

Tensor::Tensor(ElementType element, Shape shape) : element_(element), shape_(std::move(shape)) {
  CHECK(isStatic(shape_));
  storage_ = zeroedBytes(static_cast<size_t>(size() * sizeOf(element)));
}

Tensor::Tensor(ElementType element, Shape shape, SharedBytes bytes)
    : element_(element), shape_(std::move(shape)), storage_(std::move(bytes)) {
  if (sizeOf(element) == 0) return;
  CHECK(std::ssize(storage_.bytes) == size() * sizeOf(element));
  const auto alignment = static_cast<uintptr_t>(std::min<int64_t>(sizeOf(element), 8));
  if (reinterpret_cast<uintptr_t>(storage_.bytes.data()) % alignment == 0) return;
  const SharedBytes unaligned = std::exchange(storage_, zeroedBytes(storage_.bytes.size()));
  std::ranges::copy(unaligned.bytes, mutableBytes().begin());
}

Tensor Tensor::uninitialized(ElementType element, Shape shape) {
  constexpr size_t kLine = 64;
  CHECK(isStatic(shape));
  const auto size = static_cast<size_t>(elementCount(shape) * sizeOf(element));
  // An aligned operator new is several times slower, and small tensors are many.
  size_t room = size + 2 * kLine + kSlack;
  const std::shared_ptr<void> block(operator new(room),
                                    [](void* start) { operator delete(start); });
  void* start = block.get();
  std::align(kLine, size, start, room);
  Tensor tensor(element, std::move(shape), {block, {static_cast<const std::byte*>(start), size}});
  tensor.hasSlack_ = true;
  return tensor;
}

Tensor Tensor::reshaped(Shape shape) const {
  CHECK(elementCount(shape) == size());
  Tensor result = *this;
  result.shape_ = std::move(shape);
  return result;
}

Ints Tensor::toInts() const {
  const Tensor converted = cast(*this, ElementType::Int64);
  return {converted.data<int64_t>().begin(), converted.data<int64_t>().end()};
}

std::vector<float> Tensor::toFloats() const {
  const Tensor converted = cast(*this, ElementType::Float32);
  return {converted.data<float>().begin(), converted.data<float>().end()};
}

}  // namespace lowerdeck
