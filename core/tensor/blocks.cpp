#include "core/tensor/blocks.h"

#include "core/tensor/movement.h"

namespace lowerdeck {

Shape gridOf(const Shape& shape, const Shape& block) {
  Shape grid = shape;
  for (size_t axis = 0; axis < shape.size(); ++axis) grid[axis] /= block[axis];
  return grid;
}

Tensor blockRowsOf(const Tensor& tensor, const Shape& block) {
  const Shape grid = gridOf(tensor.shape(), block);
  Shape pairs;
  Permutation order(2 * block.size());
  for (int64_t axis = 0; axis < tensor.rank(); ++axis) {
    pairs.insert(pairs.end(), {grid[axis], block[axis]});
    order[axis] = 2 * axis;
    order[tensor.rank() + axis] = 2 * axis + 1;
  }
  return transpose(tensor.reshaped(pairs), order)
      .reshaped({elementCount(grid), elementCount(block)});
}

QuantParams transposedBlocks(QuantParams quant, const Shape& shape,
                             const Permutation& permutation) {
  const auto moved = [grid = gridOf(shape, quant.block), &permutation](const auto& numbers) {
    return transpose(Tensor::of(grid, numbers), permutation);
  };
  quant.scales = moved(quant.scales).toFloats();
  quant.zeroPoints = moved(quant.zeroPoints).toInts();
  if (!quant.offsets.empty()) quant.offsets = moved(quant.offsets).toFloats();
  quant.block = permuted(quant.block, permutation);
  return quant;
}

BlockArithmetic blockArithmeticOf(const TensorType& type) {
  const QuantParams& quant = *type.quant;
  // Each axis is one that counts blocks and one inside a block. Neighbours of a kind are joined.
  Shape shape;
  Shape grid;
  const auto append = [&](int64_t size, bool counts) {
    if (size == 1) return;
    if (grid.empty() || (grid.back() > 1) != counts) {
      shape.push_back(1);
      grid.push_back(1);
    }
    shape.back() *= size;
    if (counts) grid.back() *= size;
  };
  for (int64_t axis = 0; axis < type.rank(); ++axis) {
    append(type.shape[axis] / quant.block[axis], true);
    append(quant.block[axis], false);
  }
  std::vector<float> terms(quant.scales.size());
  for (int64_t pair = 0; pair < std::ssize(terms); ++pair) terms[pair] = quant.realOf(pair, 0);
  const bool hasTerms = std::ranges::count(terms, 0.0F) < std::ssize(terms);
  return {shape, Tensor::of(grid, quant.scales),
          hasTerms ? std::optional(Tensor::of(grid, terms)) : std::nullopt};
}

}  // namespace lowerdeck
