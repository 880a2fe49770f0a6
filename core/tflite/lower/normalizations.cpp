#include "core/base/text.h"
#include "core/ops/nn/layer_norm.h"
#include "core/ops/nn/scale.h"
#include "core/tflite/lower/families.h"
#include "core/tflite/lower/layer_constants.h"
#include "core/tflite/lower/moves.h"
#include "core/tflite/lower/pools.h"
#include "core/tflite/lower/reductions.h"
#include "core/tflite/lower/term.h"
#include "core/tflite/ops/softmax.h"
#include "core/tflite/ops/unary.h"

// Scale, LayerNorm and LRN  =>  their formulas;  Softmax  =>  SOFTMAX on the last axis
namespace lowerdeck::lowering {
namespace {

bool isFilledWith(const Value& value, float number) {
  return value.constant && !value.type.quant &&
         value.constant.load().toFloats() == std::vector<float>(value.constant.size(), number);
}

// x * factors + offsets, without a step that changes nothing. Either may be None.
Term scaleAndShift(Term x, ValueId factors, ValueId offsets) {
  Lowering& patch = x.patch();
  if (factors != ValueId::None && !isFilledWith(patch.value(factors), 1)) {
    x = x * Term(patch, namedAfterLayer(patch, factors, "weight"));
  }
  if (offsets != ValueId::None && !isFilledWith(patch.value(offsets), 0)) {
    x = x + Term(patch, namedAfterLayer(patch, offsets, "bias"));
  }
  return x;
}

Outcome lowerScale(Lowering& patch) {
  const nn::Scale& scale = *patch.node().as<nn::Scale>();
  const int64_t channels = patch.inputShape(1)[0];
  const Shape alongAxis = withSize(Shape(patch.inputShape().size() - scale.axis, 1), 0, channels);
  const ValueId factors = reshape(patch, patch.input(1), alongAxis);
  const Term result =
      scaleAndShift(inputTerm(patch), factors, reshape(patch, patch.input(2), alongAxis));
  patch.callIt("The scale and bias of " + countText(channels, "channel"));
  return patch.become(result.id(), Claim::Rounding);
}

Outcome lowerLayerNorm(Lowering& patch) {
  const nn::LayerNorm& norm = *patch.node().as<nn::LayerNorm>();
  const auto mean = [&](const Term& x) {
    return Term(patch, reduce(patch, Builtin::MEAN, x.id(), norm.axes));
  };
  const Term centred = inputTerm(patch) - mean(inputTerm(patch));
  const Term normalized = centred * compute(Builtin::RSQRT, mean(centred * centred) + norm.epsilon);
  return patch.become(scaleAndShift(normalized, patch.input(1), patch.input(2)).id(),
                      Claim::Rounding, " over the axes " + listText(norm.axes));
}

// x / (bias + alpha * the mean square of `size` neighbouring channels) ^ beta
Outcome lowerLrn(Lowering& patch) {
  const OnnxOp& lrn = patch.onnx();
  const int64_t size = lrn.getInt("size", 0);
  if (size < 1 || patch.inputShape().size() < 2) {
    return refuse("Its size is {}; expected a positive one, and an input with channels.", size);
  }
  const Ints before{(size - 1) / 2};
  const Ints after{size / 2};
  const nn::Pool neighbours{
      nn::Pool::Kind::Average, {{size}, {1}, {1}, before, after}, before, after};
  const Term x = inputTerm(patch);
  const Term energy(patch, poolAlong(patch, neighbours, (x * x).id(), 1));
  const Term base = energy * lrn.getFloat("alpha", 1e-4F) + lrn.getFloat("bias", 1);
  const Term factor =
      compute(Builtin::EXP, compute(Builtin::LOG, base) * -lrn.getFloat("beta", 0.75F));
  return patch.become((x * factor).id(), Claim::Rounding, fmt::format(" over {} channels", size));
}

Outcome lowerSoftmax(Lowering& patch) {
  const int64_t axis = TRY(axisOf(patch.graph(), patch.node(), -1));
  const Op op =
      patch.onnx().type == "Softmax" ? Op(tfl::Softmax{}) : Op(tfl::Unary{Builtin::LOG_SOFTMAX});
  const ValueId rows = patch.addMain(op, {swapWithLastAxis(patch, patch.input(), axis)});
  const bool isLast = axis == std::ssize(patch.inputShape()) - 1;
  return patch.become(
      swapWithLastAxis(patch, rows, axis), Claim::Rounding,
      isLast ? "" : fmt::format(", since TFLite normalizes the last axis and not axis {}", axis));
}

}  // namespace

Family normalizationFamily() {
  return {
      {"lower-normalization", "Lower normalization", "Lower"},
      {{"nn.Scale", lowerScale, "MUL and ADD"},
       {"nn.LayerNorm", lowerLayerNorm, "MEAN, SUB, MUL, ADD and RSQRT"},
       {"onnx.LRN", lowerLrn, "AVERAGE_POOL_2D along the channels, and its formula", "", true},
       {"onnx.Softmax", lowerSoftmax, "SOFTMAX, between transposes unless the axis is the last"},
       {"onnx.LogSoftmax", lowerSoftmax,
        "LOG_SOFTMAX, between transposes unless the axis is the last"}}};
}

}  // namespace lowerdeck::lowering
