#include "core/tflite/lower/families.h"
#include "core/tflite/lower/moves.h"
#include "core/tflite/lower/sizes.h"
#include "core/tflite/ops/operators.h"

namespace lowerdeck::lowering {

// Shape, Range, ConstantOfShape, NonZero and the random operators, where they are not constants
namespace {

Outcome lowerShape(Lowering& patch) {
  const int64_t rank = std::ssize(patch.inputShape());
  const auto bound = [&](std::string_view name, int64_t fallback) {
    const int64_t axis = patch.onnx().getInt(name, fallback);
    return std::clamp<int64_t>(axis < 0 ? axis + rank : axis, 0, rank);
  };
  const ValueId sizes = patch.rewrite(tfl::ShapeOf{ElementType::Int64}, {patch.input()});
  return patch.become(
      sliceAxis(patch, sizes, 0, bound("start", 0), bound("end", rank) - bound("start", 0)),
      Claim::Exact);
}

Outcome lowerRange(Lowering& patch) {
  const ElementType element = inputTerm(patch).element();
  ValueIds bounds;
  for (const ValueId id : patch.node().inputs)
    bounds.push_back(
        convert({patch, reshape(patch, id, {})}, isFloat(element) ? element : ElementType::Int32)
            .id());
  // RANGE refuses to count away from its limit, where ONNX gives nothing.
  const Term step(patch, bounds[2]);
  const std::optional<float> known = constantScalar(patch.graph(), patch.input(2));
  const auto bounded = [&](Builtin builtin) {
    return compute(builtin, {patch, bounds[1]}, {patch, bounds[0]});
  };
  bounds[1] = (known ? bounded(*known > 0 ? Builtin::MAXIMUM : Builtin::MINIMUM)
                     : select(compute(Builtin::GREATER, step, 0.0), bounded(Builtin::MAXIMUM),
                              bounded(Builtin::MINIMUM)))
                  .id();
  if (element == ElementType::Int64 && !std::ranges::all_of(patch.node().inputs, [&](ValueId id) {
        return !patch.graph().constant(id) || fitsInt32(patch.graph(), id);
      }))
    return decline("Its bounds do not fit into int32.");
  return patch.become(
      convert({patch, patch.rewrite(tfl::Spelled{Builtin::RANGE}, bounds)}, element).id(),
      Claim::Rounding);
}

Outcome lowerConstantOfShape(Lowering& patch) {
  const auto* given = patch.onnx().find<Constant>("value");
  const ValueId number = given ? patch.constant(given->reshaped({})) : patch.scalar(0);
  return patch.become(patch.rewrite(tfl::BroadcastTo{}, {number, listInput(patch, 0).id()}),
                      Claim::Exact);
}

Outcome lowerNonZero(Lowering& patch) {
  if (patch.inputShape().empty()) return decline("Its input is a scalar.");
  Term x = inputTerm(patch);
  if (x.element() != ElementType::Bool) x = compute(Builtin::NOT_EQUAL, x, 0.0);
  return patch.become(
      transpose(patch, patch.rewrite(tfl::Spelled{Builtin::WHERE}, {x.id()}), {1, 0}),
      Claim::Exact);
}

Outcome lowerRandom(Lowering& patch) {
  const OnnxOp& op = patch.onnx();
  const bool isNormal = op.type == "RandomNormalLike";
  const Term numbers(patch, patch.rewrite(tfl::Spelled{isNormal ? Builtin::RANDOM_STANDARD_NORMAL
                                                                : Builtin::RANDOM_UNIFORM},
                                          {sizesOf(patch, patch.input()).id()}));
  patch.setShape(numbers.id(), patch.type(patch.input()));
  const float offset = op.getFloat(isNormal ? "mean" : "low", 0);
  const Term spread =
      scaled(numbers, isNormal ? op.getFloat("scale", 1) : op.getFloat("high", 1) - offset);
  return patch.become(
      convert(offset == 0 ? spread : spread + offset, patch.type(patch.node().output()).element)
          .id(),
      Claim::Rounding);
}

}  // namespace

Family sizeFamily() {
  const std::string onlyLiteRt = "Only for `litert`.";
  return {{"lower-sizes", "Lower what makes a tensor from sizes", "Lower"},
          {{"onnx.Shape", lowerShape, "A constant, or SHAPE"},
           {"onnx.Range", lowerRange, "A constant, or RANGE", "Computed bounds fit into int32."},
           {"onnx.ConstantOfShape", lowerConstantOfShape, "A constant, or BROADCAST_TO"},
           {"onnx.NonZero", lowerNonZero, "WHERE; for an assignment under a mask, `Where`",
            "WHERE is only for `litert`."},
           {"onnx.RandomNormalLike", lowerRandom, "RANDOM_STANDARD_NORMAL",
            onlyLiteRt + " The seed is not kept."},
           {"onnx.RandomUniformLike", lowerRandom, "RANDOM_UNIFORM",
            onlyLiteRt + " The seed is not kept."}}};
}

}  // namespace lowerdeck::lowering
