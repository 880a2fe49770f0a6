#include "core/samples/arrays/stored_array.h"

#include <algorithm>

namespace lowerdeck {
namespace {

Tensor withBytesSwapped(const Tensor& tensor) {
  Tensor swapped(tensor.element(), tensor.shape());
  const std::span<const std::byte> from = tensor.bytes();
  const int64_t size = sizeOf(tensor.element());
  for (int64_t at = 0; at < std::ssize(from); at += size) {
    std::ranges::reverse_copy(from.subspan(at, size), swapped.mutableBytes().begin() + at);
  }
  return swapped;
}

}  // namespace

Result<Tensor> StoredArray::read(int64_t first, const Shape& part) const {
  const int64_t size = sizeOf(element);
  const Tensor tensor(element, part,
                      TRY(data.slice(first * size, elementCount(part) * size).read()));
  return bigEndian ? withBytesSwapped(tensor) : tensor;
}

}  // namespace lowerdeck
