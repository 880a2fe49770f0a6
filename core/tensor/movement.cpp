#include "core/tensor/movement.h"

#include <array>
#include <cstring>
#include <numeric>

namespace lowerdeck {
namespace {

// Where the elements of a shape lie in a tensor, in elements.
struct View {
  int64_t offset = 0;
  Ints strides;
};

template <size_t kSize>
void copySpaced(std::byte* to, int64_t toStep, const std::byte* from, int64_t fromStep,
                int64_t count) {
  constexpr auto kBytes = static_cast<int64_t>(kSize);
  for (int64_t i = 0; i < count; ++i) {
    std::memcpy(to + i * toStep * kBytes, from + i * fromStep * kBytes, kSize);
  }
}

void copyRow(std::byte* to, int64_t toStep, const std::byte* from, int64_t fromStep, int64_t count,
             int64_t size) {
  if (toStep == 1 && fromStep == 1) {
    std::memcpy(to, from, count * size);
    return;
  }
  const auto copy = size == 1   ? copySpaced<1>
                    : size == 2 ? copySpaced<2>
                    : size == 4 ? copySpaced<4>
                    : size == 8 ? copySpaced<8>
                                : copySpaced<16>;
  copy(to, toStep, from, fromStep, count);
}

// Transposes elements of 4 bytes in tiles, so that each cache line is fetched once. The source has
// the rows of a column side by side, and the target the columns of a row.
void copyInTiles(std::byte* to, int64_t rowStep, const std::byte* from, int64_t columnStep,
                 int64_t rows, int64_t columns) {
  constexpr int64_t kTile = 64;
  // With steps that are powers of two, a tile's lines would evict each other while in use. So each
  // is read and written once, whole.
  std::array<std::array<uint32_t, kTile>, kTile>
      tile;  // NOLINT(cppcoreguidelines-pro-type-member-init)
  for (int64_t top = 0; top < rows; top += kTile) {
    const int64_t height = std::min(kTile, rows - top);
    for (int64_t left = 0; left < columns; left += kTile) {
      const int64_t width = std::min(kTile, columns - left);
      for (int64_t column = 0; column < width; ++column) {
        std::memcpy(tile[column].data(), from + 4 * ((left + column) * columnStep + top),
                    4 * height);
      }
      for (int64_t row = 0; row < height; ++row) {
        copySpaced<4>(to + 4 * ((top + row) * rowStep + left), 1,
                      reinterpret_cast<const std::byte*>(&tile[0][row]), kTile, width);
      }
    }
  }
}

void copyView(Shape shape, const Tensor& from, View source, Tensor& to, View target) {
  const int64_t size = sizeOf(from.element());
  CHECK(size > 0 && to.element() == from.element());
  if (elementCount(shape) == 0) return;
  const int64_t last = std::ssize(shape) - 1;
  // A few channels that are gathered from afar, as from NCHW, are copied faster one at a time.
  if (last > 0 && shape[last] < 8 && source.strides[last] != 1 && shape[last - 1] > shape[last]) {
    for (Ints* sizes : {&shape, &source.strides, &target.strides}) {
      std::swap((*sizes)[last], (*sizes)[last - 1]);
    }
  }
  const int64_t rowLength = last < 0 ? 1 : shape[last];
  const int64_t fromStep = last < 0 ? 1 : source.strides[last];
  const int64_t toStep = last < 0 ? 1 : target.strides[last];
  Ints index(shape.size());
  const bool inTiles =
      last > 0 && size == 4 && toStep == 1 && fromStep >= 16 && source.strides[last - 1] == 1;
  const int64_t rowsAtOnce = inTiles ? shape[last - 1] : 1;
  for (int64_t rows = elementCount(shape) / rowLength; rows > 0; rows -= rowsAtOnce) {
    std::byte* first = to.mutableBytes().data() + target.offset * size;
    const std::byte* origin = from.bytes().data() + source.offset * size;
    if (inTiles) {
      copyInTiles(first, target.strides[last - 1], origin, fromStep, rowsAtOnce, rowLength);
    } else {
      copyRow(first, toStep, origin, fromStep, rowLength, size);
    }
    for (int64_t axis = last - (inTiles ? 2 : 1); axis >= 0; --axis) {
      const bool wraps = ++index[axis] == shape[axis];
      const int64_t moves = wraps ? 1 - shape[axis] : 1;
      source.offset += moves * source.strides[axis];
      target.offset += moves * target.strides[axis];
      if (!wraps) break;
      index[axis] = 0;
    }
  }
}

Tensor materialize(const Tensor& tensor, const Shape& shape, View view) {
  Tensor result(tensor.element(), shape);
  copyView(shape, tensor, std::move(view), result, {0, stridesOf(shape)});
  return result;
}

void paste(const Tensor& part, Tensor& whole, const Ints& corner) {
  const Ints strides = stridesOf(whole.shape());
  const int64_t offset =
      std::inner_product(corner.begin(), corner.end(), strides.begin(), int64_t{0});
  copyView(part.shape(), part, {0, stridesOf(part.shape())}, whole, {offset, strides});
}

}  // namespace

Tensor transpose(const Tensor& tensor, const Permutation& permutation) {
  if (isIdentity(permutation)) return tensor;
  return materialize(tensor, permuted(tensor.shape(), permutation),
                     {0, permuted(stridesOf(tensor.shape()), permutation)});
}

Tensor slice(const Tensor& tensor, const Ints& starts, const Ints& steps, const Shape& shape) {
  View view{0, stridesOf(tensor.shape())};
  for (int64_t axis = 0; axis < tensor.rank(); ++axis) {
    view.offset += starts[axis] * view.strides[axis];
    if (shape[axis] > 1) view.strides[axis] *= steps[axis];
  }
  return materialize(tensor, shape, view);
}

Tensor sliceAxis(const Tensor& tensor, int64_t axis, int64_t start, int64_t count) {
  Ints starts(tensor.rank());
  Shape shape = tensor.shape();
  starts[axis] = start;
  shape[axis] = count;
  return slice(tensor, starts, Ints(tensor.rank(), 1), shape);
}

Tensor broadcastTo(const Tensor& tensor, const Shape& shape) {
  if (tensor.shape() == shape) return tensor;
  const Shape padded = paddedToRank(tensor.shape(), std::ssize(shape));
  CHECK(padded.size() == shape.size());
  View view{0, stridesOf(padded)};
  for (size_t axis = 0; axis < shape.size(); ++axis) {
    CHECK(padded[axis] == 1 || padded[axis] == shape[axis]);
    if (padded[axis] == 1) view.strides[axis] = 0;
  }
  return materialize(tensor, shape, view);
}

Tensor concat(std::span<const Tensor> parts, int64_t axis) {
  Shape shape = parts.front().shape();
  shape[axis] = 0;
  for (const Tensor& part : parts) shape[axis] += part.shape()[axis];
  Tensor result(parts.front().element(), shape);
  Ints corner(shape.size());
  for (const Tensor& part : parts) {
    paste(part, result, corner);
    corner[axis] += part.shape()[axis];
  }
  return result;
}

Result<Tensor> gather(const Tensor& tensor, const Tensor& indices, int64_t axis) {
  const Shape& from = tensor.shape();
  Ints positions = indices.toInts();
  for (int64_t& position : positions) {
    if (position < -from[axis] || position >= from[axis]) {
      return fail("Index {} is outside an axis of size {}.", position, from[axis]);
    }
    if (position < 0) position += from[axis];
  }
  Shape shape(from.begin(), from.begin() + axis);
  const int64_t outer = elementCount(shape);
  shape.insert(shape.end(), indices.shape().begin(), indices.shape().end());
  shape.insert(shape.end(), from.begin() + axis + 1, from.end());

  Tensor result(tensor.element(), shape);
  const int64_t block = stridesOf(from)[axis] * sizeOf(tensor.element());
  std::byte* target = result.mutableBytes().data();
  for (int64_t row = 0; row < outer; ++row) {
    for (const int64_t position : positions) {
      target =
          std::copy_n(tensor.bytes().data() + (row * from[axis] + position) * block, block, target);
    }
  }
  return result;
}

Tensor pad(const Tensor& tensor, const Ints& before, const Ints& after, const Tensor& fill) {
  Shape shape = tensor.shape();
  for (int64_t axis = 0; axis < tensor.rank(); ++axis) shape[axis] += before[axis] + after[axis];
  Tensor result = materialize(fill, {elementCount(shape)}, {0, {0}}).reshaped(shape);
  paste(tensor, result, before);
  return result;
}

Tensor resized(const Tensor& tensor, const Shape& shape) {
  if (tensor.size() == elementCount(shape)) return tensor.reshaped(shape);
  if (tensor.rank() != std::ssize(shape) || tensor.size() == 0 || elementCount(shape) == 0)
    return {tensor.element(), shape};
  Shape common(shape.size());
  Ints missing(shape.size());
  std::ranges::transform(shape, tensor.shape(), common.begin(), std::ranges::min);
  std::ranges::transform(shape, common, missing.begin(), std::minus());
  const Ints zeros(shape.size());
  return pad(slice(tensor, zeros, Ints(shape.size(), 1), common), zeros, missing,
             Tensor(tensor.element(), {}));
}

}  // namespace lowerdeck
