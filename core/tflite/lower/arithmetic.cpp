#include <algorithm>
#include <cmath>
#include <set>

#include "core/tensor/quantize.h"
#include "core/tflite/lower/formulas.h"
#include "core/tflite/lower/moves.h"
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

// DIV has no int64 kernel, but indices such as TopK's were int32 a moment ago.
std::optional<Term> quotientInInt32(Lowering& patch) {
  const Graph& graph = patch.graph();
  const Node* widening = graph.producer<tfl::Cast>(patch.input());
  if (!widening || graph.type(widening->input(0)).element != ElementType::Int32 ||
      graph.type(patch.input()).element != ElementType::Int64) {
    return std::nullopt;
  }
  const std::optional<Ints> divisors = constantInts(graph, patch.input(1));
  if (!divisors || std::ranges::min(*divisors) < 1) return std::nullopt;
  patch.relyOn(*widening);
  const Term divisor(patch,
                     reshape(patch, patch.int32s(*divisors, "divisor"), patch.inputShape(1)));
  return convert(Term(patch, widening->input(0)) / divisor, ElementType::Int64);
}

Outcome lowerDiv(Lowering& patch) {
  callItByOperands(patch);
  if (const std::optional<Term> quotient = quotientInInt32(patch)) {
    return patch.become(quotient->id(), Claim::Exact,
                        ", dividing the int32 numbers it was cast from");
  }
  const Term x = inputTerm(patch);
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
      return patch.become(reshape(patch, power->id(), patch.outputShape()), Claim::Rounding);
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
           {"onnx.Div", lowerDiv, "DIV, or MUL by the reciprocal of a constant"},
           {"onnx.Pow", lowerPow,
            "MUL, SQRT, RSQRT or DIV for the exponents 1 to 8, ±0.5, -1 and -2, otherwise POW",
            "For `micro`, only those exponents."},
           {"onnx.Mod", lowerMod, "FLOOR_MOD"},
           {"onnx.Mean", lowerMean, "ADD and MUL"},
           {"onnx.Neg", lowerNeg, "MUL by -1"},
           {"onnx.Sign", lowerSign, "SIGN, or comparisons for `micro`"}}};
}

}  // namespace lowerdeck::lowering
