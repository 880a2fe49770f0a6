#pragma once

#include <Eigen/Core>

#include "core/tensor/simd/panel_products.h"

// Eigen is compiled for the narrowest vectors of an architecture. This gives the inner loop of its
// products, which its solvers use too, the widest that the processor has. The sums keep their
// order.
namespace lowerdeck::fitting {

using ResultMapper = Eigen::internal::blas_data_mapper<float, Eigen::Index, Eigen::ColMajor>;

template <bool kConjugates>
using InnerProduct =
    Eigen::internal::gebp_kernel<float, float, Eigen::Index, ResultMapper, simd::kPanelRows,
                                 simd::kPanelColumns, kConjugates, false>;

}  // namespace lowerdeck::fitting

template <>
struct Eigen::internal::gebp_kernel<float, float, Eigen::Index, lowerdeck::fitting::ResultMapper,
                                    lowerdeck::simd::kPanelRows, lowerdeck::simd::kPanelColumns,
                                    false, false> {
  void operator()(const lowerdeck::fitting::ResultMapper& sums, const float* left,
                  const float* right, Index rows, Index depth, Index columns, float factor,
                  Index leftStride = -1, Index rightStride = -1, Index leftOffset = 0,
                  Index rightOffset = 0) const {
    using lowerdeck::simd::kPanelColumns;
    using lowerdeck::simd::kPanelRows;
    if (leftStride == -1) leftStride = depth;
    if (rightStride == -1) rightStride = depth;
    const Index wholeRows = rows - rows % kPanelRows;
    const Index wholeColumns = columns - columns % kPanelColumns;
    lowerdeck::simd::addPanelProduct(
        {left + leftOffset * kPanelRows, rows / kPanelRows, leftStride * kPanelRows},
        {right + rightOffset * kPanelColumns, columns / kPanelColumns, rightStride * kPanelColumns},
        depth, factor, const_cast<float*>(sums.data()), sums.stride());
    // Conjugating changes no real number, and so names Eigen's own loop for the edges.
    lowerdeck::fitting::InnerProduct<true> edges;
    if (wholeColumns < columns) {
      edges(sums.getSubMapper(0, wholeColumns), left, right + wholeColumns * rightStride, wholeRows,
            depth, columns - wholeColumns, factor, leftStride, rightStride, leftOffset,
            rightOffset);
    }
    if (wholeRows < rows) {
      edges(sums.getSubMapper(wholeRows, 0), left + wholeRows * leftStride, right, rows - wholeRows,
            depth, columns, factor, leftStride, rightStride, leftOffset, rightOffset);
    }
  }
};
