#include <cmath>
#include <limits>

#include "core/tflite/lower/formulas.h"
#include "core/tflite/lower/moves.h"

// Comparisons, logic, Where and Cast  =>  TFLite's own
namespace lowerdeck::lowering {
namespace {

Outcome lowerWhere(Lowering& patch) {
  const Term chosen = select(inputTerm(patch), inputTerm(patch, 1), inputTerm(patch, 2));
  return patch.become(chosen.id(), Claim::Exact);
}

Outcome lowerCast(Lowering& patch) {
  const Term x = inputTerm(patch);
  const auto to = static_cast<ElementType>(patch.onnx().getInt("to", 0));
  patch.callIt(fmt::format("Cast from {} to {}", nameOf(x.element()), nameOf(to)));
  const bool compares = to == ElementType::Bool && x.element() != to &&
                        tfl::hasKernel(patch.target(), Builtin::NOT_EQUAL, patch.type(x.id()));
  return patch.become((compares ? compute(Builtin::NOT_EQUAL, x, 0.0) : convert(x, to)).id(),
                      Claim::Exact);
}

// TFLite's ADD, SUB, MUL and DIV clamp an infinite result to the largest float32, so in a computed
// tensor that counts as infinite.
Term equalsInfinity(const Term& x, bool positive) {
  const bool computed = !x.patch().graph().isInput(x.patch().input());
  const double limit =
      computed ? std::numeric_limits<float>::max() : std::numeric_limits<float>::infinity();
  return positive ? compute(Builtin::GREATER_EQUAL, x, limit)
                  : compute(Builtin::LESS_EQUAL, x, -limit);
}

Outcome lowerEqual(Lowering& patch) {
  callItByOperands(patch);
  const Term x = inputTerm(patch);
  const float number = constantScalar(patch.graph(), patch.input(1)).value_or(0);
  if (!std::isinf(number)) {
    return patch.become(compute(Builtin::EQUAL, x, inputTerm(patch, 1)).id(), Claim::Exact);
  }
  return patch.become(withOutputRank(patch, equalsInfinity(x, number > 0).id()), Claim::Rounding,
                      ", since TFLite's arithmetic turns infinity into the largest float32");
}

Term isInfinite(const Term& x, const OnnxOp& op) {
  const bool negative = op.getInt("detect_negative", 1) != 0;
  const bool positive = op.getInt("detect_positive", 1) != 0;
  if (!negative && !positive) return compute(Builtin::LESS, x, x);
  return equalsInfinity(negative && positive ? compute(Builtin::ABS, x) : x, positive);
}

}  // namespace

Family logicFamily() {
  using enum Builtin;
  return {{"lower-logic", "Lower comparison or conversion", "Lower"},
          {{"onnx.Equal", lowerEqual, "EQUAL"},
           directRoute("Less", LESS),
           directRoute("LessOrEqual", LESS_EQUAL),
           directRoute("Greater", GREATER),
           directRoute("GreaterOrEqual", GREATER_EQUAL),
           directRoute("And", LOGICAL_AND),
           directRoute("Or", LOGICAL_OR),
           directRoute("Xor", NOT_EQUAL),
           directRoute("Not", LOGICAL_NOT),
           formulaRoute("IsNaN", "x != x",
                        [](const Term& x, const OnnxOp&) { return compute(NOT_EQUAL, x, x); }),
           formulaRoute("IsInf", "x == ±infinity", isInfinite),
           {"onnx.Where", lowerWhere, "SELECT_V2"},
           {"onnx.Cast", lowerCast, "CAST, or NOT_EQUAL for bool",
            "No strings, uint64, 8-bit floats or 4-bit types. For `micro`, only float32, int32, "
            "int16, int8 and bool."}}};
}

}  // namespace lowerdeck::lowering
