#include <cmath>
#include "core/tflite/lower/families.h"
#include "core/tflite/lower/moves.h"
#include "core/tflite/lower/sizes.h"
#include "core/tflite/ops/operators.h"

namespace lowerdeck::lowering {

// nn.If and NonMaxSuppression, whose work depends on the data
namespace {

Outcome lowerIf(Lowering& patch) {
  const Node& node = patch.node();
  const size_t count = node.outputs.size();
  for (size_t i = 0; i < count; ++i) {
    const Shape& first = patch.inputShape(1 + i);
    const Shape& second = patch.inputShape(1 + count + i);
    if (first.size() != second.size() ||
        (!patch.target()->hasControlFlow && (first != second || !isStatic(first))))
      return decline("Its branches give {} and {}.", shapeText(first), shapeText(second));
  }
  patch.callIt("If");
  if (patch.target()->hasControlFlow)
    return patch.become(patch.rewriteMany(tfl::If{}, node.inputs, static_cast<int>(count)),
                        Claim::Exact);
  const Term condition(patch, reshape(patch, patch.input(), {}));
  ValueIds results;
  results.reserve(count);
  for (size_t i = 0; i < count; ++i)
    results.push_back(
        select(condition, inputTerm(patch, 1 + i), inputTerm(patch, 1 + count + i)).id());
  return patch.become(results, Claim::Exact,
                      fmt::format(", so {} runs both branches", patch.target()->title));
}

// One operator for each picture and class. Each gives rows of those two and a box.
Outcome lowerSuppression(Lowering& patch) {
  constexpr int64_t kMostOperators = 1024;
  const Shape scores = patch.inputShape(1);
  if (scores.size() != 3 || patch.inputShape().size() != 3)
    return refuse("Its boxes and scores must have rank 3.");
  if (!isStatic({scores[0], scores[1]}) || scores[0] * scores[1] > kMostOperators)
    return decline("Its scores are {}; the first two sizes must be fixed, and at most {} together.",
                   shapeText(scores), kMostOperators);
  const auto given = [&](size_t index) {
    return patch.node().hasInput(index) && elementCount(patch.inputShape(index)) != 0;
  };
  const auto number = [&](size_t index, double fallback) {
    return given(index) ? reshape(patch, patch.input(index), {}) : patch.scalar(fallback);
  };

  Term boxes = inputTerm(patch);
  if (patch.onnx().getInt("center_point_box", 0) != 0) {
    const Term centres(patch, sliceAxis(patch, boxes.id(), 2, 0, 2));
    const Term halves = Term(patch, sliceAxis(patch, boxes.id(), 2, 2, 2)) * 0.5;
    const ValueId low = (centres - halves).id();
    boxes = {patch, concat(patch, {low, (centres + halves).id()}, 2)};
  }
  // It takes memory for as many as it may keep.
  const std::optional<Ints> limit =
      given(2) ? constantInts(patch.graph(), patch.input(2)) : Ints{0};
  const ValueId most =
      limit && scores[2] != kFreeDim
          ? patch.scalar(static_cast<double>(std::clamp<int64_t>(limit->at(0), 0, scores[2])),
                         ElementType::Int32)
          : reshape(patch,
                    compute(Builtin::MINIMUM,
                            given(2) ? compute(Builtin::MAXIMUM, listInput(patch, 2), 0.0)
                                     : listTerm(patch, {0}),
                            sizesOf(patch, patch.input(1), {2}))
                        .id(),
                    {});
  // TFLite also drops a box whose overlap equals the threshold. Its runtime takes a subnormal
  // number for 0.
  constexpr float kLeast = std::numeric_limits<float>::min();
  const std::optional<float> overlap =
      given(3) ? constantScalar(patch.graph(), patch.input(3)) : 0.0F;
  const ValueId threshold =
      overlap ? patch.scalar(std::max(std::nextafter(*overlap, 2.0F), kLeast))
              : (Term(patch, number(3, 0)) * std::nextafter(1.0F, 2.0F) + kLeast).id();
  const ValueId lowest = number(4, std::numeric_limits<float>::lowest());

  ValueIds rows;
  for (int64_t picture = 0; picture < scores[0]; ++picture) {
    const ValueId own = reshape(patch, pick(patch, boxes.id(), 0, {picture}), {scores[2], 4});
    const ValueId byClass = sliceAxis(patch, patch.input(1), 0, picture, 1);
    for (int64_t label = 0; label < scores[1]; ++label) {
      const ValueId row = reshape(patch, sliceAxis(patch, byClass, 1, label, 1), {scores[2]});
      const ValueIds kept = patch.addMany(tfl::Spelled{Builtin::NON_MAX_SUPPRESSION_V4},
                                          {own, row, most, threshold, lowest}, 2);
      const ValueId found = sliceBetween(patch, kept[0], {0}, listTerm(patch, {0}),
                                         {patch, reshape(patch, kept[1], {1})}, {1});
      rows.push_back(
          (Term(patch, reshape(patch, found, {kFreeDim, 1})) * listTerm(patch, {0, 0, 1}) +
           listTerm(patch, {picture, label, 0}))
              .id());
    }
  }
  return patch.become(convert({patch, concat(patch, rows, 0)}, ElementType::Int64).id(),
                      Claim::Exact);
}

}  // namespace

Family controlFamily() {
  return {{"lower-control", "Lower branch or suppression", "Lower"},
          {{"nn.If", lowerIf, "IF; for other targets than `litert`, both branches and SELECT_V2",
            "SELECT_V2 needs equal, fixed shapes."},
           {"onnx.NonMaxSuppression", lowerSuppression,
            "NON_MAX_SUPPRESSION_V4 for each picture and class",
            "Only for `litert`. Boxes of equal score may come in another order."}}};
}

}  // namespace lowerdeck::lowering
