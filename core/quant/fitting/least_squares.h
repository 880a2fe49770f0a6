#pragma once

#include <vector>

#include "core/base/task.h"
#include "core/quant/fitting/wide_products.h"

// The linear algebra of fitting one group of a layer. Only this folder includes it.
namespace lowerdeck::fitting {

using Matrix = Eigen::MatrixXf;
using Vector = Eigen::VectorXf;

// Some neighbouring columns of the weights, and how their inputs vary together.
struct ColumnBlock {
  int64_t first = 0;
  std::vector<int> order;  // Its columns, from the least varying input to the most.
  Matrix covariance;       // Damped, in that order.
  Matrix upper;            // covariance = upper^T upper
};

// Adds to `weights` (outputs × columns) what best explains `errors` (outputs × rows) by `inputs`
// (columns × rows), as far as what one half of the rows teaches holds on the other.
Result<std::vector<ColumnBlock>> regress(Matrix inputs, Matrix errors, int64_t firstHalf,
                                         Matrix& weights, const Task& task);

// The codes of each output, counted from its zero point.
struct Grid {
  Vector steps;
  Vector lowest;
  Vector highest;
  Matrix factors;  // Where an output has several scales: each weight's, in `steps`.

  Vector factorsAt(int64_t column) const {
    return factors.size() > 0 ? Vector(factors.col(column)) : Vector::Ones(steps.size());
  }
};

struct Rounded {
  Matrix codes;
  Vector errors;  // Squared, for each output.
};

// `sweeps` more passes then try each code anew, with all the others in place.
Rounded roundInOrder(const Matrix& weights, const std::vector<ColumnBlock>& blocks,
                     const Grid& grid, int sweeps);

}  // namespace lowerdeck::fitting
