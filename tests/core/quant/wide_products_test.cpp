#include "core/quant/fitting/wide_products.h"

#include <gtest/gtest.h>

#include <random>

namespace lowerdeck::fitting {
namespace {

// With edges on both sides, and with the strides and offsets that the solvers pass.
TEST(WideProducts, GiveTheBitsOfEigensOwnLoop) {
  std::mt19937 random(1);
  const auto upTo = [&](int most) { return static_cast<Eigen::Index>(random() % (most + 1)); };
  const auto numbers = [&](Eigen::Index rows, Eigen::Index columns) -> Eigen::MatrixXf {
    return Eigen::MatrixXf::NullaryExpr(rows, columns,
                                        [&] { return std::normal_distribution<float>()(random); });
  };
  for (int trial = 0; trial < 200; ++trial) {
    const Eigen::Index rows = 1 + upTo(44);
    const Eigen::Index columns = 1 + upTo(14);
    const Eigen::Index depth = 1 + upTo(40);
    const Eigen::Index leftOffset = 4 * upTo(1);
    const Eigen::Index rightOffset = upTo(3);
    const Eigen::MatrixXf left = numbers(rows, depth + 8);
    const Eigen::MatrixXf right = numbers(columns, depth + 3);
    Eigen::MatrixXf wide = numbers(rows + upTo(3), columns);
    Eigen::MatrixXf own = wide;

    InnerProduct<false>()({wide.data(), wide.rows()}, left.data(), right.data(), rows, depth,
                          columns, -0.3F, left.cols(), right.cols(), leftOffset, rightOffset);
    InnerProduct<true>()({own.data(), own.rows()}, left.data(), right.data(), rows, depth, columns,
                         -0.3F, left.cols(), right.cols(), leftOffset, rightOffset);

    ASSERT_TRUE(wide == own) << rows << " by " << depth << " by " << columns;
  }
}

}  // namespace
}  // namespace lowerdeck::fitting
