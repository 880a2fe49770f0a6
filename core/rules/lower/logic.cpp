#include <limits>

#include "core/rules/lower/formulas.h"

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
                        tfl::hasKernel(patch.target(), Builtin::NotEqual, patch.type(x.id()));
  return patch.become((compares ? compute(Builtin::NotEqual, x, 0.0) : convert(x, to)).id(),
                      Claim::Exact);
}

Term isInfinite(const Term& x, const OnnxOp& op) {
  constexpr double kInfinity = std::numeric_limits<double>::infinity();
  const bool negative = op.getInt("detect_negative", 1) != 0;
  const bool positive = op.getInt("detect_positive", 1) != 0;
  if (negative && positive) return compute(Builtin::Equal, compute(Builtin::Abs, x), kInfinity);
  if (!negative && !positive) return compute(Builtin::Greater, x, kInfinity);
  return compute(Builtin::Equal, x, positive ? kInfinity : -kInfinity);
}

}  // namespace

Family logicFamily() {
  using enum Builtin;
  return {{"lower-logic", "Lower comparison or conversion", "Lower"},
          {directRoute("Equal", Equal),
           directRoute("Less", Less),
           directRoute("LessOrEqual", LessEqual),
           directRoute("Greater", Greater),
           directRoute("GreaterOrEqual", GreaterEqual),
           directRoute("And", LogicalAnd),
           directRoute("Or", LogicalOr),
           directRoute("Xor", NotEqual),
           directRoute("Not", LogicalNot),
           formulaRoute("IsNaN", "x != x",
                        [](const Term& x, const OnnxOp&) { return compute(NotEqual, x, x); }),
           formulaRoute("IsInf", "x == ±infinity", isInfinite),
           {"onnx.Where", lowerWhere, "SELECT_V2"},
           {"onnx.Cast", lowerCast, "CAST, or NOT_EQUAL for bool",
            "No strings, bfloat16, uint64, 8-bit floats or 4-bit types. For `micro`, only float32, "
            "int32, int16, int8 and bool."}}};
}

}  // namespace lowerdeck::lowering
