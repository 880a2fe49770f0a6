#include "core/tflite/lower/formulas.h"

#include <array>

#include "core/base/text.h"
#include "core/tflite/ops/unary.h"

namespace lowerdeck::lowering {

Route directRoute(const std::string& type, Builtin builtin, std::string limits) {
  const auto lower = [builtin](Lowering& patch) {
    if (tfl::unaryMeanings().contains(builtin)) {
      return patch.become(compute(builtin, inputTerm(patch)).id(), Claim::Exact);
    }
    Term result = inputTerm(patch);
    for (size_t next = 1; next < patch.node().inputs.size(); ++next) {
      result = compute(builtin, result, inputTerm(patch, next));
    }
    callItByOperands(patch);
    return patch.become(result.id(), Claim::Exact);
  };
  return {"onnx." + type, lower, tfl::nameOf(builtin), std::move(limits)};
}

Route formulaRoute(const std::string& type, const std::string& text,
                   const std::function<Term(const Term&, const OnnxOp&)>& formula,
                   std::string limits) {
  const auto lower = [=](Lowering& patch) {
    return patch.become(formula(inputTerm(patch), patch.onnx()).id(), Claim::Rounding,
                        " for " + text);
  };
  return {"onnx." + type, lower, "`" + text + "`", std::move(limits)};
}

Term signOf(const Term& x) {
  if (tfl::hasKernel(x.patch().target(), Builtin::SIGN, {x.element()})) {
    return compute(Builtin::SIGN, x);
  }
  const Term above = convert(compute(Builtin::GREATER, x, 0.0), x.element());
  return above - convert(compute(Builtin::LESS, x, 0.0), x.element());
}

// tanh(x P(x²)), with P fitted on [0, 4] for the least largest error, 8.7e-7. Beyond 4 the
// function is 1 in float32.
Term errorFunction(const Term& x) {
  constexpr std::array kCoefficients{-2.44043724e-06, 6.33837361e-05, -5.43611096e-04,
                                     -2.9333244e-04,  0.102819392,    1.12837315};
  const Term clamped = compute(Builtin::MINIMUM, compute(Builtin::MAXIMUM, x, -4.0), 4.0);
  const Term square = clamped * clamped;
  Term sum = kCoefficients[0];
  for (const double coefficient : std::span(kCoefficients).subspan(1))
    sum = sum * square + coefficient;
  return compute(Builtin::TANH, clamped * sum);
}

void callItByOperands(Lowering& patch) {
  const ValueIds& inputs = patch.node().inputs;
  const auto text = [&](ValueId id) {
    const std::optional<float> number = constantScalar(patch.graph(), id);
    if (number) return fmt::format("{:.6g}", *number);
    return patch.shape(id).empty() ? "a scalar" : shapeText(patch.shape(id));
  };
  patch.callIt(fmt::format("{} of {}", patch.onnx().type,
                           inputs.size() == 2 ? text(inputs[0]) + " and " + text(inputs[1])
                                              : countText(std::ssize(inputs), "input")));
}

}  // namespace lowerdeck::lowering
