#include <algorithm>

#include "core/ops/nn/dense.h"
#include "core/tflite/lower/families.h"
#include "core/tflite/lower/layer_constants.h"
#include "core/tflite/lower/moves.h"
#include "core/tflite/lower/term.h"
#include "core/tflite/ops/batch_matmul.h"
#include "core/tflite/ops/fully_connected.h"

// nn.Dense  =>  FULLY_CONNECTED;  MatMul and Gemm with run-time operands  =>  BATCH_MATMUL
namespace lowerdeck::lowering {
namespace {

Outcome lowerDense(Lowering& patch) {
  const tfl::FullyConnected op{patch.node().as<nn::Dense>()->activation,
                               /*keepNumDims=*/patch.inputShape().size() != 2};
  const ValueId result = patch.addMain(
      op, {patch.input(0), namedAfterLayer(patch, patch.input(1), "weight"), layerBias(patch)});
  patch.callIt(fmt::format("The dense layer from {} to {} features", patch.inputShape(1)[1],
                           patch.inputShape(1)[0]));
  return patch.become(result, Claim::Rounding);
}

void callItProduct(Lowering& patch) {
  patch.callIt(fmt::format("{} of {} and {}", patch.onnx().type, shapeText(patch.inputShape(0)),
                           shapeText(patch.inputShape(1))));
}

// The matrices of `x`, repeated to fill `batch`, along one leading axis.
ValueId asOneBatch(Lowering& patch, ValueId x, Shape batch) {
  const Shape matrix(patch.shape(x).end() - 2, patch.shape(x).end());
  const int64_t count = elementCount(batch);
  batch.insert(batch.end(), matrix.begin(), matrix.end());
  return reshape(patch, broadcast(patch, x, batch), {count, matrix[0], matrix[1]});
}

Outcome lowerMatMul(Lowering& patch) {
  ValueId x = patch.input(0);
  ValueId y = patch.input(1);
  if (patch.shape(x).size() == 1) x = reshape(patch, x, {1, patch.shape(x)[0]});
  if (patch.shape(y).size() == 1) y = reshape(patch, y, {patch.shape(y)[0], 1});
  const auto batchOf = [&](ValueId id) {
    return Shape(patch.shape(id).begin(), patch.shape(id).end() - 2);
  };
  const Shape batch = TRY(broadcastShapes(batchOf(x), batchOf(y)));
  if (std::ssize(batch) + 2 > patch.maxRank(Builtin::BATCH_MATMUL)) {
    x = asOneBatch(patch, x, batch);
    y = asOneBatch(patch, y, batch);
  }
  const ValueId product = patch.addMain(tfl::BatchMatMul{}, {x, y});
  callItProduct(patch);
  return patch.become(withOutputRank(patch, product), Claim::Rounding);
}

Outcome lowerGemm(Lowering& patch) {
  const OnnxOp& gemm = patch.onnx();
  const tfl::BatchMatMul op{gemm.getInt("transA", 0) != 0, gemm.getInt("transB", 0) != 0};
  const Term product(patch, patch.rewrite(op, {patch.input(0), patch.input(1)}));
  Term result = scaled(product, gemm.getFloat("alpha", 1));
  if (const float beta = gemm.getFloat("beta", 1); patch.node().hasInput(2) && beta != 0) {
    result = result + scaled(inputTerm(patch, 2), beta);
  }
  callItProduct(patch);
  return patch.become(result.id(), Claim::Rounding);
}

}  // namespace

Family productFamily() {
  return {
      {"lower-product", "Lower matrix product", "Lower"},
      {{"nn.Dense", lowerDense, "FULLY_CONNECTED"},
       {"onnx.MatMul", lowerMatMul, "`nn.Dense` with constant 2-D weights, otherwise BATCH_MATMUL"},
       {"onnx.Gemm", lowerGemm,
        "`nn.Dense` with constant weights, otherwise BATCH_MATMUL, MUL and ADD"}}};
}

}  // namespace lowerdeck::lowering
