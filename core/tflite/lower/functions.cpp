#include "core/tflite/lower/formulas.h"
#include "core/tflite/lower/moves.h"
#include "core/tflite/lower/sizes.h"
#include "core/tflite/ops/repeat.h"

// Exp, Sqrt, Erf and the trigonometric functions  =>  TFLite's own, or formulas
namespace lowerdeck::lowering {
namespace {

Term arcTangent(const Term& x, const OnnxOp&) {
  // ATAN2 does not broadcast.
  Lowering& patch = x.patch();
  const Term ones(patch, patch.add(tfl::BroadcastTo{},
                                   {patch.scalar(1, x.element()), sizesOf(patch, x.id()).id()}));
  return compute(Builtin::ATAN2, x, ones);
}

// sqrt(1 - x²), in a form that keeps its digits near ±1.
Term otherLeg(const Term& x) {
  const Term below = 1.0 - x;
  return compute(Builtin::SQRT, below * (x + 1.0));
}

// (exp(x) + sign exp(-x)) / 2
Term hyperbolic(const Term& x, double sign) {
  const Term rising = compute(Builtin::EXP, x) * 0.5;
  return rising + compute(Builtin::EXP, x * -1.0) * (0.5 * sign);
}

// log(x + sqrt(x² + offset))
Term areaFunction(const Term& x, double offset) {
  return compute(Builtin::LOG, x + compute(Builtin::SQRT, x * x + offset));
}

Term areaSine(const Term& x, const OnnxOp&) {
  const Term size = areaFunction(compute(Builtin::ABS, x), 1);
  return size * signOf(x);
}

Term areaTangent(const Term& x, const OnnxOp&) {
  const Term above = x + 1.0;
  return compute(Builtin::LOG, above / (1.0 - x)) * 0.5;
}

Term tangent(const Term& x, const OnnxOp&) {
  const Term sine = compute(Builtin::SIN, x);
  return sine / compute(Builtin::COS, x);
}

}  // namespace

Family functionFamily() {
  using enum Builtin;
  const std::string needsAtan2 = "Not for `micro`.";
  return {
      {"lower-function", "Lower function", "Lower"},
      {directRoute("Exp", EXP), directRoute("Log", LOG), directRoute("Sqrt", SQRT),
       directRoute("Sin", SIN), directRoute("Cos", COS),
       formulaRoute("Reciprocal", "1 / x", [](const Term& x, const OnnxOp&) { return 1.0 / x; }),
       formulaRoute(
           "Erf", "tanh of a polynomial",
           [](const Term& x, const OnnxOp&) { return errorFunction(x); }, "Within 1e-6."),
       formulaRoute("Tan", "sin(x) / cos(x)", tangent),
       formulaRoute("Atan", "atan2(x, 1)", arcTangent, needsAtan2),
       formulaRoute(
           "Asin", "atan2(x, sqrt(1 - x²))",
           [](const Term& x, const OnnxOp&) { return compute(ATAN2, x, otherLeg(x)); }, needsAtan2),
       formulaRoute(
           "Acos", "atan2(sqrt(1 - x²), x)",
           [](const Term& x, const OnnxOp&) { return compute(ATAN2, otherLeg(x), x); }, needsAtan2),
       formulaRoute("Sinh", "(exp(x) - exp(-x)) / 2",
                    [](const Term& x, const OnnxOp&) { return hyperbolic(x, -1); }),
       formulaRoute("Cosh", "(exp(x) + exp(-x)) / 2",
                    [](const Term& x, const OnnxOp&) { return hyperbolic(x, 1); }),
       formulaRoute("Asinh", "sign(x) log(abs(x) + sqrt(x² + 1))", areaSine),
       formulaRoute("Acosh", "log(x + sqrt(x² - 1))",
                    [](const Term& x, const OnnxOp&) { return areaFunction(x, -1); }),
       formulaRoute("Atanh", "log((1 + x) / (1 - x)) / 2", areaTangent)}};
}

}  // namespace lowerdeck::lowering
