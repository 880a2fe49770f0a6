#include "core/quant/fitting/least_squares.h"

#include <Eigen/Cholesky>
#include <algorithm>
#include <array>
#include <numeric>
#include <optional>

namespace lowerdeck::fitting {
namespace {

// Wider layers are cut into blocks that are taken to be independent, since the work grows with the
// cube of the width.
constexpr int64_t kWidestBlock = 640;
// What is added to each input's variance, as a share of it.
constexpr std::array kDampings{0.003F, 0.03F, 0.3F, 3.0F};
constexpr float kLeastRoundingDamping = 0.005;
// Few rows for many columns show correlations that are not there.
constexpr float kDampingPerColumnAndRow = 0.2;

struct Moments {
  Matrix inputs;  // columns × columns
  Matrix cross;   // columns × outputs
};

Matrix damped(Matrix covariance, float damping) {
  constexpr float kSilentShare = 0.01F;  // An input that never moved may do so later.
  const float least = kSilentShare * covariance.diagonal().mean() + 1e-30F;
  covariance.diagonal().array() += damping * (covariance.diagonal().array() + least);
  return covariance;
}

// columns × outputs; zeros if the numbers are too ill to solve.
Matrix solved(const Moments& moments, float damping) {
  const Eigen::LLT<Matrix> factor(damped(moments.inputs, damping));
  Matrix solution = moments.cross;
  if (factor.info() == Eigen::Success) factor.solveInPlace(solution);
  if (factor.info() != Eigen::Success || !solution.allFinite()) solution.setZero();
  return solution;
}

// The damping under which each half's solution takes the most error from the other, if any does.
Result<std::optional<float>> provenDamping(const std::array<Moments, 2>& halves, const Task& task) {
  std::array<float, kDampings.size()> gains{};
  TRY(forEachIndex(task, std::ssize(gains), [&](int64_t index) {
    for (const int half : {0, 1}) {
      const Matrix change = solved(halves[half], kDampings[index]);
      const Moments& other = halves[1 - half];
      const Matrix explained = other.inputs * change;
      gains[index] += change.cwiseProduct(2 * other.cross - explained).sum();
    }
    return Result<void>();
  }));
  std::optional<float> best;
  float most = 0;
  for (size_t index = 0; index < gains.size(); ++index) {
    if (gains[index] > most) std::tie(most, best) = std::pair(gains[index], kDampings[index]);
  }
  return best;
}

ColumnBlock blockOf(int64_t first, const Matrix& covariance, int64_t rows) {
  ColumnBlock block{first, std::vector<int>(covariance.rows())};
  std::iota(block.order.begin(), block.order.end(), 0);
  std::ranges::stable_sort(block.order, {}, [&](int i) { return covariance(i, i); });
  const float scarcity = static_cast<float>(covariance.rows()) / static_cast<float>(rows);
  block.covariance = damped(covariance(block.order, block.order),
                            kLeastRoundingDamping + kDampingPerColumnAndRow * scarcity);
  const Eigen::LLT<Matrix> factor(block.covariance);
  block.upper = factor.matrixU();
  if (factor.info() != Eigen::Success || !block.upper.allFinite()) {
    block.upper = block.covariance.setIdentity();  // It rounds to nearest.
  }
  return block;
}

// In steps.
Vector nearestCodes(const Vector& wanted, const Grid& grid, int64_t column) {
  const Vector factors = grid.factorsAt(column);
  return (wanted.array() / factors.array())
             .rint()
             .max(grid.lowest.array())
             .min(grid.highest.array()) *
         factors.array();
}

// Both matrices are in steps and in the block's order. `misses` is weights less codes.
void sweep(const ColumnBlock& block, const Grid& grid, Matrix& codes, Matrix& misses) {
  for (Eigen::Index j = codes.cols() - 1; j >= 0; --j) {
    const Vector pull = misses * block.covariance.col(j);
    const Vector moved = nearestCodes(codes.col(j) + pull / block.covariance(j, j), grid,
                                      block.first + block.order[j]);
    misses.col(j) += codes.col(j) - moved;
    codes.col(j) = moved;
  }
}

}  // namespace

Result<std::vector<ColumnBlock>> regress(Matrix inputs, Matrix errors, int64_t firstHalf,
                                         Matrix& weights, const Task& task) {
  const int64_t rows = inputs.cols();
  const std::array<std::pair<int64_t, int64_t>, 2> spans{
      {{0, firstHalf}, {firstHalf, rows - firstHalf}}};
  // The bias takes the means. Each half loses its own, or it would know of the other.
  for (Matrix* matrix : {&inputs, &errors}) {
    for (const auto& [start, count] : spans) {
      Vector mean = Vector::Zero(matrix->rows());
      for (int64_t row = start; row < start + count; ++row) mean += matrix->col(row);
      if (count > 0) matrix->middleCols(start, count).colwise() -= mean / static_cast<float>(count);
    }
  }
  const int64_t blockCount = (inputs.rows() + kWidestBlock - 1) / kWidestBlock;
  std::vector<ColumnBlock> blocks;
  for (int64_t index = 0; index < blockCount; ++index) {
    const int64_t first = index * inputs.rows() / blockCount;
    const int64_t width = (index + 1) * inputs.rows() / blockCount - first;
    std::array<Moments, 2> halves;
    TRY(forEachIndex(task, 2, [&](int64_t half) {
      const auto [start, count] = spans[half];
      const auto part = inputs.block(first, start, width, count);
      halves[half] = {part * part.transpose(), part * errors.middleCols(start, count).transpose()};
      return Result<void>();
    }));
    const Moments all{halves[0].inputs + halves[1].inputs, halves[0].cross + halves[1].cross};
    if (const std::optional<float> damping = TRY(provenDamping(halves, task))) {
      const Matrix change = solved(all, *damping).transpose();
      weights.middleCols(first, width) += change;
      if (index + 1 < blockCount) errors.noalias() -= change * inputs.middleRows(first, width);
    }
    blocks.push_back(blockOf(first, all.inputs, rows));
  }
  return blocks;
}

// With covariance = U^T U the error is |U (w - q)|^2. Row j of U holds only the columns from j on,
// so going backwards, each code is the one that makes its own row's term least.
Rounded roundInOrder(const Matrix& weights, const std::vector<ColumnBlock>& blocks,
                     const Grid& grid, int sweeps) {
  Rounded rounded{Matrix(weights.rows(), weights.cols()), Vector::Zero(weights.rows())};
  for (const ColumnBlock& block : blocks) {
    const int64_t width = std::ssize(block.order);
    Matrix codes(weights.rows(), width);
    Matrix misses(weights.rows(), width);
    for (int64_t j = width - 1; j >= 0; --j) {
      const int64_t done = width - 1 - j;
      const Vector own = weights.col(block.first + block.order[j]).cwiseQuotient(grid.steps);
      const Vector shares = block.upper.row(j).tail(done).transpose() / block.upper(j, j);
      const Vector wanted = own + misses.rightCols(done) * shares;
      codes.col(j) = nearestCodes(wanted, grid, block.first + block.order[j]);
      misses.col(j) = own - codes.col(j);
      rounded.errors +=
          ((wanted - codes.col(j)).cwiseProduct(grid.steps) * block.upper(j, j)).cwiseAbs2();
    }
    for (int pass = 0; pass < sweeps; ++pass) sweep(block, grid, codes, misses);
    for (int64_t j = 0; j < width; ++j) {
      const int64_t column = block.first + block.order[j];
      rounded.codes.col(column) = codes.col(j).cwiseQuotient(grid.factorsAt(column)).array().rint();
    }
  }
  return rounded;
}

}  // namespace lowerdeck::fitting
