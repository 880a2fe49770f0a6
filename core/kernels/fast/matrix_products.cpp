#include "core/kernels/fast/matrix_products.h"

#include "core/kernels/fast/moves.h"
#include "core/kernels/fast/passes.h"

namespace lowerdeck::kernels::fast {
namespace {

// Finds the operand's matrix for each of the output's, and undoes its adjoint.
class MatrixReader {
 public:
  MatrixReader(const MatrixOperand& operand, const Shape& output)
      : stack_(output.begin(), output.end() - 2) {
    const Shape shape = paddedToRank(operand.shape, std::ssize(output));
    strides_ = stridesOf(shape);
    for (size_t axis = 0; axis < stack_.size(); ++axis) {
      if (shape[axis] == 1) strides_[axis] = 0;
    }
    if (operand.isAdjoint) swap_ = mover({transposing({shape.end() - 2, shape.end()}, {1, 0})}, 1);
  }

  const std::byte* read(const std::byte* codes, int64_t index, std::byte* scratch) const {
    for (size_t axis = stack_.size(); axis-- > 0; index /= stack_[axis]) {
      codes += index % stack_[axis] * strides_[axis];
    }
    if (!swap_) return codes;
    swap_.run({&codes, scratch});
    return scratch;
  }

 private:
  Shape stack_;
  Ints strides_;
  Kernel swap_;
};

}  // namespace

Kernel matrixProducts(const MatrixOperand& left, const MatrixOperand& right,
                      const IntegerProduct& product, const Shape& output) {
  const int64_t rows = output.rbegin()[1];
  const int64_t columns = output.back();
  const int64_t depth = left.shape.rbegin()[left.isAdjoint ? 1 : 0];
  // Offsets have 32 bits.
  if (left.coding.type != ElementType::Int8 || rows * std::max(2 * depth, columns) >> 32 != 0) {
    return {};
  }
  ProductLoops loops = productLoops();
  loops.hasQuads = false;  // The right operand has a zero point.
  const reference::Convolution matrices = reference::matrixProduct(rows, depth, columns);
  const Staging staging{
      .coding = left.coding, .input = matrices.geometry.input, .height = 1, .width = 1};
  // The pass is laid out for the largest weights that there can be, and gets its own on each run.
  const std::vector largest(depth * columns, static_cast<int16_t>(reachOf(right.coding)));
  ProductPass pass = std::move(productPassesOf(
      matrices, staging, {matrices, left.coding, largest, product, loops}, loops)[0]);

  const int64_t weightsAt = loops.tileBytes();
  const int64_t stagedAt = weightsAt + withSlack(4 * std::ssize(pass.weights));
  const int64_t swappedAt = stagedAt + withSlack(staging.bytes());
  pass.weights = hwy::AlignedVector<int32_t>();
  const auto run = [=, pass = std::move(pass), count = elementCount(output) / (rows * columns),
                    lefts = MatrixReader(left, output), rights = MatrixReader(right, output),
                    zeroPoint = right.coding.zeroPoint](const Buffers& buffers) {
    auto* weights = reinterpret_cast<int32_t*>(buffers.scratch + weightsAt);
    std::byte* staged = buffers.scratch + stagedAt;
    std::byte* swapped = buffers.scratch + swappedAt;
    for (int64_t i = 0; i < count; ++i) {
      loops.stage(staging, lefts.read(buffers.inputs[0], i, swapped), staged);
      loops.packPairs(pass, rights.read(buffers.inputs[1], i, swapped), depth, zeroPoint, weights);
      loops.multiply(pass, weights, staged, buffers.output + i * rows * columns,
                     reinterpret_cast<int32_t*>(buffers.scratch));
    }
  };
  return {run, swappedAt + depth * std::max(rows, columns), {0, 1}};
}

}  // namespace lowerdeck::kernels::fast
