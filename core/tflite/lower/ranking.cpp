#include "core/tflite/lower/families.h"
#include "core/tflite/lower/moves.h"
#include "core/tflite/lower/sizes.h"
#include "core/tflite/lower/term.h"
#include "core/tflite/ops/arg_extreme.h"
#include "core/tflite/ops/top_k.h"

// ArgMax, ArgMin and TopK  =>  ARG_MAX, ARG_MIN and TOPK_V2
namespace lowerdeck::lowering {
namespace {

Outcome lowerArgExtreme(Lowering& patch) {
  const Builtin builtin = patch.onnx().type == "ArgMax" ? Builtin::ARG_MAX : Builtin::ARG_MIN;
  const int64_t axis = TRY(axisOf(patch.graph(), patch.node(), 0));
  // TFLite finds the first, so the last is the first of the reversed axis.
  const bool findsLast = patch.onnx().getInt("select_last_index", 0) != 0;
  const ValueId data = findsLast ? reverseAxis(patch, patch.input(), axis) : patch.input();
  const tfl::ArgExtreme op{
      builtin, patch.target()->microcontroller ? ElementType::Int32 : ElementType::Int64};
  Term index(patch, patch.rewrite(op, {data, patch.int32s({axis}, "axis")}));
  if (findsLast && patch.hasFixedShapes()) {
    index = index * -1.0 + static_cast<double>(patch.inputShape()[axis] - 1);
  } else if (findsLast) {
    index = convert({patch, reshape(patch, sizesOf(patch, data, {axis}).id(), {})}, op.output) -
            1.0 - index;
  }
  const bool keepsAxis = patch.onnx().getInt("keepdims", 1) != 0;
  if (keepsAxis) index = {patch, reshape(patch, index.id(), withSize(patch.inputShape(), axis, 1))};
  return patch.become(convert(index, ElementType::Int64).id(), Claim::Exact,
                      fmt::format(" along axis {}", axis));
}

Outcome lowerTopK(Lowering& patch) {
  const int64_t axis = TRY(axisOf(patch.graph(), patch.node(), -1));
  const std::optional<Ints> k = constantInts(patch.graph(), patch.input(1));
  const bool largest = patch.onnx().getInt("largest", 1) != 0;
  // It reverses the order and undoes itself. The lowest integer has no negative.
  const auto flipped = [&](const Term& x) {
    if (largest) return x;
    return isFloat(x.element()) ? scaled(x, -1) : -1.0 - x;
  };

  const Term rows = flipped({patch, swapWithLastAxis(patch, patch.input(), axis)});
  const ValueId count = reshape(patch, listInput(patch, 1).id(), {});
  const ValueIds top = patch.rewriteMany(tfl::TopK{}, {rows.id(), count}, 2);
  const ValueId values = swapWithLastAxis(patch, flipped({patch, top[0]}).id(), axis);
  const Term indices = convert({patch, swapWithLastAxis(patch, top[1], axis)}, ElementType::Int64);
  return patch.become({values, indices.id()}, Claim::Exact,
                      fmt::format(" for the {} {} along axis {}", k ? listText(*k) : "k",
                                  largest ? "largest" : "smallest", axis));
}

}  // namespace

Family rankingFamily() {
  const std::string indexLimit = "For `micro`, the indices are int32.";
  return {{"lower-ranking", "Lower ranking", "Lower"},
          {{"onnx.ArgMax", lowerArgExtreme, "ARG_MAX", indexLimit},
           {"onnx.ArgMin", lowerArgExtreme, "ARG_MIN", indexLimit},
           {"onnx.TopK", lowerTopK, "TOPK_V2", "Not for `micro`."}}};
}

}  // namespace lowerdeck::lowering
