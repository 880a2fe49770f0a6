#include <algorithm>
#include <cmath>
#include <set>

#include "core/backend/backend.h"
#include "core/tensor/quantize.h"
#include "core/tflite/lower/formulas.h"
#include "core/tflite/lower/moves.h"
#include "core/tflite/lower/sizes.h"
#include "core/tflite/ops/cast.h"

// Add, Div, Pow ...  =>  ADD, MUL, DIV, POW ...
namespace lowerdeck::lowering {
namespace {

// Whether a node downstream would turn a change in its last bit into a whole step.
bool feedsRounding(const Graph& graph, const Node& node) {
  static const std::set<std::string> kRounding{"Cast",    "Ceil",           "Equal", "Floor",
                                               "Greater", "GreaterOrEqual", "Less",  "LessOrEqual",
                                               "Mod",     "Round"};
  constexpr size_t kMostNodesFollowed = 256;
  std::vector<const Node*> reached{&node};
  for (size_t i = 0; i < std::min(reached.size(), kMostNodesFollowed); ++i) {
    for (const ValueId output : reached[i]->outputs) {
      for (const NodeId user : graph.users(output)) {
        // The sums of a layer have no exact last bit to keep.
        const OnnxOp* op = matchOnnx(graph.node(user));
        if (op && kRounding.contains(op->type)) return true;
        if (op && std::ranges::count(reached, &graph.node(user)) == 0)
          reached.push_back(&graph.node(user));
      }
    }
  }
  return false;
}

// 1 / divisor, if multiplying by that is as good as dividing.
std::optional<Tensor> reciprocalsOf(const Value& divisor) {
  if (!divisor.constant || divisor.type.realElement() != ElementType::Float32) return std::nullopt;
  std::vector<float> numbers = realValues(divisor.constant.load(), divisor.type).toFloats();
  for (float& number : numbers) {
    number = 1 / number;
    if (!std::isnormal(number)) return std::nullopt;
  }
  return Tensor::of(divisor.type.shape, numbers);
}

// DIV has no int64 kernel. Each round divides in float32 what the ones before have left, and gains
// over 20 bits. The dividend is first made a multiple, so that the last round is exact.
Term longQuotient(const Term& x, const Term& y) {
  const auto signOf64 = [](const Term& term) {
    return 1.0 - convert(compute(Builtin::LESS, term, 0.0), ElementType::Int64) * 2.0;
  };
  const Term xSign = signOf64(x);
  const Term ySign = signOf64(y);
  const Term divisor = y * ySign;
  const Term real = convert(divisor, ElementType::Float32);
  const Term size = x * xSign;
  Term rest = size - compute(Builtin::FLOOR_MOD, size, divisor);
  std::optional<Term> quotient;
  for (int round = 0; round < 4; ++round) {
    // The first stays a little short, or it could overflow.
    const Term estimate =
        scaled(convert(rest, ElementType::Float32) / real, round == 0 ? 1 - 0x1p-21 : 1);
    const Term part = convert(compute(Builtin::ROUND, estimate), ElementType::Int64);
    rest = rest - part * divisor;
    quotient = quotient ? *quotient + part : part;
  }
  return quotient.value() * xSign * ySign;
}

Outcome lowerLongDivision(Lowering& patch) {
  const ElementType element = inputTerm(patch).element();
  // A backend that is not lowered keeps all integers as int32.
  const bool fits =
      !patch.target()->backend().filesAreLowered() ||
      (fitsInt32(patch.graph(), patch.input(0)) && fitsInt32(patch.graph(), patch.input(1)));
  const Term x = convert(inputTerm(patch), fits ? ElementType::Int32 : ElementType::Int64);
  const Term y = convert(inputTerm(patch, 1), x.element());
  return patch.become(convert(fits ? x / y : longQuotient(x, y), element).id(), Claim::Exact,
                      fits ? ", since its numbers fit into int32" : ", since DIV takes no int64");
}

Outcome lowerDiv(Lowering& patch) {
  callItByOperands(patch);
  const Term x = inputTerm(patch);
  if (x.element() == ElementType::Int64 || x.element() == ElementType::UInt32)
    return lowerLongDivision(patch);
  const std::optional<Tensor> reciprocals = reciprocalsOf(patch.value(patch.input(1)));
  if (!reciprocals || feedsRounding(patch.graph(), patch.node())) {
    return patch.become((x / inputTerm(patch, 1)).id(), Claim::Exact);
  }
  const Term product = x * Term(patch, patch.constant(*reciprocals, "reciprocal"));
  return patch.become(product.id(), Claim::Rounding,
                      " by the reciprocal, which has an integer kernel");
}

// By squaring. The exponent is at least 1.
Term wholePower(const Term& x, int exponent) {
  if (exponent == 1) return x;
  const Term root = wholePower(x, exponent / 2);
  return exponent % 2 == 0 ? root * root : root * root * x;
}

// For the exponents that need no POW.
std::optional<Term> simplePower(const Term& x, float exponent) {
  constexpr float kLargestByProducts = 8;
  if (exponent >= 1 && exponent <= kLargestByProducts && exponent == std::floor(exponent)) {
    return wholePower(x, static_cast<int>(exponent));
  }
  if (!isFloat(x.element())) return std::nullopt;
  if (exponent == 0.5F) return compute(Builtin::SQRT, x);
  if (exponent == -0.5F) return compute(Builtin::RSQRT, x);
  if (exponent == -1 || exponent == -2) return 1.0 / wholePower(x, static_cast<int>(-exponent));
  return std::nullopt;
}

Outcome lowerPow(Lowering& patch) {
  callItByOperands(patch);
  const Term base = inputTerm(patch);
  const Term exponent = inputTerm(patch, 1);
  if (const auto number = constantScalar(patch.graph(), exponent.id())) {
    if (const std::optional<Term> power = simplePower(base, *number)) {
      return patch.become(withOutputRank(patch, power->id()), Claim::Rounding);
    }
  }
  // POW has one type for both.
  const ElementType common = isInteger(base.element()) && isFloat(exponent.element())
                                 ? exponent.element()
                                 : base.element();
  const Term first = convert(base, common);
  const Term power = compute(Builtin::POW, first, convert(exponent, common));
  return patch.become(convert(power, base.element()).id(), Claim::Rounding);
}

Outcome lowerMod(Lowering& patch) {
  callItByOperands(patch);
  const Term x = inputTerm(patch);
  const Term y = inputTerm(patch, 1);
  if (patch.onnx().getInt("fmod", 0) == 0) {
    return patch.become(compute(Builtin::FLOOR_MOD, x, y).id(), Claim::Exact);
  }
  const Term size = compute(Builtin::ABS, x);
  const Term rest = compute(Builtin::FLOOR_MOD, size, compute(Builtin::ABS, y));
  return patch.become((rest * signOf(x)).id(), Claim::Exact, ", with the dividend's sign");
}

Outcome lowerMean(Lowering& patch) {
  const size_t count = patch.node().inputs.size();
  Term sum = inputTerm(patch);
  for (size_t next = 1; next < count; ++next) sum = sum + inputTerm(patch, next);
  callItByOperands(patch);
  return patch.become(scaled(sum, 1.0 / static_cast<double>(count)).id(), Claim::Rounding);
}

Outcome lowerNeg(Lowering& patch) {
  return patch.become((inputTerm(patch) * -1.0).id(), Claim::Exact,
                      " by -1, which has an integer kernel");
}

Outcome lowerSign(Lowering& patch) {
  return patch.become(signOf(inputTerm(patch)).id(), Claim::Exact);
}

}  // namespace

Family arithmeticFamily() {
  using enum Builtin;
  return {{"lower-arithmetic", "Lower arithmetic", "Lower"},
          {directRoute("Add", ADD),
           directRoute("Sub", SUB),
           directRoute("Mul", MUL),
           directRoute("Sum", ADD),
           directRoute("Max", MAXIMUM),
           directRoute("Min", MINIMUM),
           directRoute("Abs", ABS),
           directRoute("Ceil", CEIL),
           directRoute("Floor", FLOOR),
           directRoute("Round", ROUND),
           {"onnx.Div", lowerDiv,
            "DIV, or MUL by the reciprocal of a constant. For int64, DIV on int32 if the numbers "
            "fit, and otherwise a long division"},
           {"onnx.Pow", lowerPow,
            "MUL, SQRT, RSQRT or DIV for the exponents 1 to 8, ±0.5, -1 and -2, otherwise POW",
            "For `micro`, only those exponents."},
           {"onnx.Mod", lowerMod, "FLOOR_MOD"},
           {"onnx.Mean", lowerMean, "ADD and MUL"},
           {"onnx.Neg", lowerNeg, "MUL by -1"},
           {"onnx.Sign", lowerSign, "SIGN, or comparisons for `micro`"}}};
}

}  // namespace lowerdeck::lowering
