#include <cmath>
#include <limits>
#include <numbers>

#include "core/tflite/lower/formulas.h"
#include "core/tflite/lower/moves.h"
#include "core/tflite/ops/gelu.h"
#include "core/tflite/ops/leaky_relu.h"

// Activations  =>  TFLite's own, or formulas whose operators have integer kernels where possible
namespace lowerdeck::lowering {
namespace {

Builtin builtinFor(Activation activation) {
  if (activation == Activation::Relu) return Builtin::RELU;
  return activation == Activation::Relu6 ? Builtin::RELU6 : Builtin::RELU_N1_TO_1;
}

// A bound of Clip, unless it is missing or lets everything through.
std::optional<Term> boundOf(Lowering& patch, size_t index) {
  if (!patch.node().hasInput(index)) return std::nullopt;
  const float number = constantScalar(patch.graph(), patch.input(index)).value_or(0);
  if ((index == 1 ? -number : number) >= std::numeric_limits<float>::max()) return std::nullopt;
  return Term(patch, reshape(patch, patch.input(index), {}));
}

Outcome lowerClamp(Lowering& patch) {
  Term x = inputTerm(patch);
  const Result<ClampRange> range = clampRangeOf(patch.graph(), patch.node());
  if (range && patch.onnx().type == "Clip") {
    patch.callIt(fmt::format("Clip to [{}, {}]", range->low, range->high));
  }
  const auto activation = range ? activationFor(range->low, range->high) : std::nullopt;
  if (activation && tfl::hasKernel(patch.target(), builtinFor(*activation), patch.type(x.id()))) {
    return patch.become(compute(builtinFor(*activation), x).id(), Claim::Exact);
  }
  if (patch.onnx().type == "Relu") x = compute(Builtin::MAXIMUM, x, 0.0);
  if (const auto low = boundOf(patch, 1)) x = compute(Builtin::MAXIMUM, x, *low);
  if (const auto high = boundOf(patch, 2)) x = compute(Builtin::MINIMUM, x, *high);
  return patch.become(x.id(), Claim::Exact);
}

Outcome becomeLeakyRelu(Lowering& patch, float slope) {
  return patch.become(patch.add(tfl::LeakyRelu{slope}, {patch.input()}), Claim::Exact,
                      fmt::format(" with the slope {}", slope));
}

Outcome lowerLeakyRelu(Lowering& patch) {
  return becomeLeakyRelu(patch, patch.onnx().getFloat("alpha", 0.01F));
}

Outcome lowerPRelu(Lowering& patch) {
  if (const auto slope = constantScalar(patch.graph(), patch.input(1))) {
    return becomeLeakyRelu(patch, *slope);
  }
  const Term result = compute(Builtin::PRELU, inputTerm(patch), inputTerm(patch, 1));
  return patch.become(result.id(), Claim::Exact,
                      " with slopes of " + shapeText(patch.inputShape(1)));
}

Outcome lowerGelu(Lowering& patch) {
  const bool approximate = patch.onnx().getString("approximate", "none") == "tanh";
  if (patch.hasFloatKernel(Builtin::GELU)) {
    return patch.become(patch.add(tfl::Gelu{approximate}, {patch.input()}), Claim::Rounding);
  }
  const Term x = inputTerm(patch);
  const double slope = std::sqrt(2 / std::numbers::pi);
  const Term odd = approximate ? compute(Builtin::TANH, x * (x * x * (0.044715 * slope) + slope))
                               : errorFunction(x * (1 / std::numbers::sqrt2));
  return patch.become((x * (odd * 0.5 + 0.5)).id(), Claim::Rounding,
                      fmt::format(", since {} has no GELU", patch.target()->title));
}

Term hardSigmoid(const Term& x, const OnnxOp& op) {
  // Exporters write 1/6 with as few as seven digits.
  const double slope = 6.0 * op.getFloat("alpha", 0.2F);
  const Term stretched = std::abs(slope - 1) < 1e-6 ? x : x * slope;
  return compute(Builtin::ADD, stretched, 6.0 * op.getFloat("beta", 0.5F), Activation::Relu6) *
         (1.0 / 6);
}

// x above zero, and alpha (exp(x / width) - 1) below.
Term exponentialUnit(const Term& x, double alpha, double width = 1) {
  if (alpha == 1 && width == 1) return compute(Builtin::ELU, x);
  const Term below = scaled(compute(Builtin::MINIMUM, x, 0.0), 1 / width);
  const Term curve = width > 0 ? compute(Builtin::ELU, below) : compute(Builtin::EXP, below) - 1.0;
  const Term negative = scaled(curve, alpha);
  return compute(Builtin::RELU, x) + negative;
}

// In this form no exponential overflows.
Term softplus(const Term& x) {
  const Term rest =
      compute(Builtin::LOG, compute(Builtin::EXP, compute(Builtin::ABS, x) * -1.0) + 1.0);
  return compute(Builtin::RELU, x) + rest;
}

Term zeroUnless(const Term& condition, const Term& x) {
  return select(condition, x, {x.patch(), x.patch().scalar(0, x.element())});
}

Term shrink(const Term& x, const OnnxOp& op) {
  const double threshold = op.getFloat("lambd", 0.5F);
  const double bias = op.getFloat("bias", 0);
  const Term above = compute(Builtin::GREATER, x, threshold);
  const Term upper = zeroUnless(above, x - bias);
  const Term below = compute(Builtin::LESS, x, -threshold);
  return select(below, x + bias, upper);
}

}  // namespace

Family activationFamily() {
  using enum Builtin;
  return {
      {"lower-activation", "Lower activation", "Lower"},
      {{"onnx.Relu", lowerClamp, "The activation of the operator before it, or RELU"},
       {"onnx.Clip", lowerClamp,
        "The activation of the operator before it, RELU, RELU6, RELU_N1_TO_1, or MAXIMUM and "
        "MINIMUM"},
       {"onnx.LeakyRelu", lowerLeakyRelu, "LEAKY_RELU"},
       {"onnx.PRelu", lowerPRelu, "PRELU, or LEAKY_RELU for one slope"},
       {"onnx.Gelu", lowerGelu, "GELU, or its formula for `micro`"},
       directRoute("Sigmoid", LOGISTIC),
       directRoute("Tanh", TANH),
       directRoute("HardSwish", HARD_SWISH),
       formulaRoute("HardSigmoid", "relu6(6 alpha x + 6 beta) / 6", hardSigmoid),
       formulaRoute("Elu", "relu(x) + alpha elu(min(x, 0))",
                    [](const Term& x, const OnnxOp& op) {
                      return exponentialUnit(x, op.getFloat("alpha", 1));
                    }),
       formulaRoute("Celu", "relu(x) + alpha elu(min(x, 0) / alpha)",
                    [](const Term& x, const OnnxOp& op) {
                      return exponentialUnit(x, op.getFloat("alpha", 1), op.getFloat("alpha", 1));
                    }),
       formulaRoute("Selu", "gamma (relu(x) + alpha elu(min(x, 0)))",
                    [](const Term& x, const OnnxOp& op) {
                      return exponentialUnit(x, op.getFloat("alpha", 1.67326319F)) *
                             op.getFloat("gamma", 1.05070102F);
                    }),
       formulaRoute("Softplus", "relu(x) + log(1 + exp(-abs(x)))",
                    [](const Term& x, const OnnxOp&) { return softplus(x); }),
       formulaRoute("Mish", "x tanh(softplus(x))",
                    [](const Term& x, const OnnxOp&) { return x * compute(TANH, softplus(x)); }),
       formulaRoute("Softsign", "x / (1 + abs(x))",
                    [](const Term& x, const OnnxOp&) { return x / (compute(ABS, x) + 1.0); }),
       formulaRoute("Swish", "x sigmoid(alpha x)",
                    [](const Term& x, const OnnxOp& op) {
                      return x * compute(LOGISTIC, scaled(x, op.getFloat("alpha", 1)));
                    }),
       formulaRoute("ThresholdedRelu", "x where x > alpha, else 0",
                    [](const Term& x, const OnnxOp& op) {
                      return zeroUnless(compute(GREATER, x, op.getFloat("alpha", 1)), x);
                    }),
       formulaRoute("Shrink", "x - sign(x) bias where abs(x) > lambd, else 0", shrink)}};
}

}  // namespace lowerdeck::lowering
