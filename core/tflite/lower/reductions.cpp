#include "core/tflite/lower/reductions.h"

#include <algorithm>

#include "core/base/text.h"
#include "core/tflite/lower/families.h"
#include "core/tflite/lower/moves.h"
#include "core/tflite/lower/term.h"
#include "core/tflite/ops/cumsum.h"
#include "core/tflite/ops/reduce.h"

// ReduceMean, ReduceSum ...  =>  MEAN, SUM ..., with elementwise operators around them
namespace lowerdeck::lowering {
namespace {

// TFLite Micro keeps the axes in an array of two.
constexpr int64_t kMicroReducedAxes = 2;

// Reduces the node's axes.
using Reducer = std::function<Term(Builtin, const Term&)>;

Route reductionRoute(const std::string& type, const std::string& becomes,
                     const std::function<Term(const Reducer&, const Term&)>& formula) {
  const auto lower = [formula](Lowering& patch) -> Outcome {
    const Ints axes = TRY(reducedAxesOf(patch.graph(), patch.node()));
    const bool keepDims = patch.onnx().getInt("keepdims", 1) != 0;
    const Reducer over = [&](Builtin builtin, const Term& x) {
      return Term(patch, reduce(patch, builtin, x.id(), axes, keepDims));
    };
    const Term result = formula(over, inputTerm(patch));
    return patch.become(result.id(), Claim::Rounding,
                        axes.empty() ? "" : " over the axes " + listText(axes));
  };
  return {"onnx." + type, lower, becomes, "Constant axes."};
}

Route plainReductionRoute(const std::string& type, Builtin builtin) {
  return reductionRoute(type, tfl::nameOf(builtin),
                        [builtin](const Reducer& over, const Term& x) { return over(builtin, x); });
}

Route extremeRoute(const std::string& type, Builtin forNumbers, Builtin forBooleans) {
  return reductionRoute(type, tfl::nameOf(forNumbers) + " or " + tfl::nameOf(forBooleans),
                        [=](const Reducer& over, const Term& x) {
                          return over(x.element() == ElementType::Bool ? forBooleans : forNumbers,
                                      x);
                        });
}

// The maximum is taken out first, so that no exponential overflows.
Term logSumExp(const Reducer& over, const Term& x) {
  Lowering& patch = x.patch();
  const Term largest = over(Builtin::REDUCE_MAX, x);
  Shape kept = patch.shape(x.id());
  for (const int64_t axis : reducedAxesOf(patch.graph(), patch.node()).take()) kept[axis] = 1;
  const Term shifted = x - Term(patch, reshape(patch, largest.id(), kept));
  return compute(Builtin::LOG, over(Builtin::SUM, compute(Builtin::EXP, shifted))) + largest;
}

Outcome lowerCumSum(Lowering& patch) {
  const std::optional<Ints> given = constantInts(patch.graph(), patch.input(1));
  if (!given || given->size() != 1) return decline("Its axis is not one constant number.");
  const int64_t axis = TRY(normalizeAxis(given->front(), std::ssize(patch.inputShape())));
  const tfl::Cumsum op{patch.onnx().getInt("exclusive", 0) != 0,
                       patch.onnx().getInt("reverse", 0) != 0};
  const ValueId operand = patch.reshapedConstant(patch.int32s({axis}, "axis"), {});
  return patch.become(patch.add(op, {patch.input(), operand}), Claim::Rounding,
                      fmt::format(" along axis {}", axis));
}

}  // namespace

ValueId reduce(Lowering& patch, Builtin builtin, ValueId x, const Ints& axes, bool keepDims) {
  if (axes.empty()) return x;
  if (patch.target()->microcontroller && std::ssize(axes) > kMicroReducedAxes) {
    // The last axes first, so that dropping them leaves the others' numbers as they are.
    const auto split = axes.end() - kMicroReducedAxes;
    const ValueId partly = reduce(patch, builtin, x, Ints(split, axes.end()), keepDims);
    return reduce(patch, builtin, partly, Ints(axes.begin(), split), keepDims);
  }
  return patch.add(tfl::Reduce{builtin, keepDims}, {x, patch.int32s(axes, "axes")});
}

Family reductionFamily() {
  using enum Builtin;
  return {{"lower-reduction", "Lower reduction", "Lower"},
          {plainReductionRoute("ReduceMean", MEAN),
           plainReductionRoute("ReduceSum", SUM),
           plainReductionRoute("ReduceProd", REDUCE_PROD),
           extremeRoute("ReduceMax", REDUCE_MAX, REDUCE_ANY),
           extremeRoute("ReduceMin", REDUCE_MIN, REDUCE_ALL),
           reductionRoute(
               "ReduceL1", "ABS and SUM",
               [](const Reducer& over, const Term& x) { return over(SUM, compute(ABS, x)); }),
           reductionRoute(
               "ReduceL2", "MUL, SUM and SQRT",
               [](const Reducer& over, const Term& x) { return compute(SQRT, over(SUM, x * x)); }),
           reductionRoute("ReduceSumSquare", "MUL and SUM",
                          [](const Reducer& over, const Term& x) { return over(SUM, x * x); }),
           reductionRoute(
               "ReduceLogSum", "SUM and LOG",
               [](const Reducer& over, const Term& x) { return compute(LOG, over(SUM, x)); }),
           reductionRoute("ReduceLogSumExp", "REDUCE_MAX, SUB, EXP, SUM, LOG and ADD", logSumExp),
           {"onnx.CumSum", lowerCumSum, "CUMSUM", "Constant axis."}}};
}

}  // namespace lowerdeck::lowering
