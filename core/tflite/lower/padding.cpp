#include <map>

#include "core/base/text.h"
#include "core/tflite/lower/borders.h"
#include "core/tflite/lower/families.h"
#include "core/tflite/lower/moves.h"
#include "core/tflite/lower/sizes.h"
#include "core/tflite/ops/pad.h"

// Pad  =>  PAD, PADV2 or MIRROR_PAD, or GATHER for the borders that these do not have
namespace lowerdeck::lowering {
namespace {

// It pads by the amounts above 0, and then crops by those below.
Outcome lowerComputedPad(Lowering& patch, const std::optional<Border>& border) {
  const int64_t rank = std::ssize(patch.inputShape());
  if (patch.node().hasInput(3) && !patch.graph().constant(patch.input(3)))
    return decline("Its axes are only known at run time.");
  Ints axes = constantInts(patch.graph(), patch.input(3)).value_or(identityPermutation(rank));
  for (int64_t& axis : axes) axis = TRY(normalizeAxis(axis, rank));
  const int64_t count = std::ssize(axes);
  const Term amounts = listInput(patch, 1);
  if (patch.shape(amounts.id())[0] != 2 * count)
    return refuse("It has {} pads for {} axes; expected two for each.",
                  patch.shape(amounts.id())[0], count);
  const auto side = [&](const Term& list, int64_t first, int64_t length) {
    return Term(patch, sliceAxis(patch, list.id(), 0, first, length));
  };
  ValueId x = patch.input();
  if (border) {
    for (int64_t i = 0; i < count; ++i) {
      const bool stays = patch.outputShape().size() == patch.inputShape().size() &&
                         patch.outputShape()[axes[i]] != kFreeDim &&
                         !patch.graph().constant(patch.input(1));
      if (!stays)
        x = padFreeAxis(patch, x, axes[i], side(amounts, i, 1), side(amounts, count + i, 1),
                        *border);
    }
    return patch.become(x, Claim::Exact);
  }
  Ints places;
  for (int64_t i = 0; i < 2 * count; ++i) places.push_back(2 * axes[i % count] + i / count);
  const Term added = compute(Builtin::MAXIMUM, amounts, 0.0);
  ValueIds inputs{x, reshape(patch, spreadOver(added, places, 2 * rank, 0).id(), {rank, 2})};
  const bool hasValue =
      patch.node().hasInput(2) && constantScalar(patch.graph(), patch.input(2)) != 0.0F;
  if (hasValue) inputs.push_back(reshape(patch, patch.input(2), {}));
  x = hasValue ? patch.add(tfl::Pad{Builtin::PADV2}, inputs) : patch.addMover(tfl::Pad{}, inputs);
  const Term cropped = added - amounts;
  const Term ends = sizesOf(patch, x, axes) - side(cropped, count, count);
  return patch.become(sliceBetween(patch, x, axes, side(cropped, 0, count), ends, Ints(count, 1)),
                      Claim::Exact);
}

Outcome lowerPad(Lowering& patch) {
  const std::map<std::string, std::optional<Border>> borders{{"constant", {}},
                                                             {"edge", Border::Edge},
                                                             {"reflect", Border::Reflect},
                                                             {"wrap", Border::Wrap}};
  const std::string mode = patch.onnx().getString("mode", "constant");
  if (!borders.contains(mode))
    return refuse("Its mode is '{}'; expected constant, edge, reflect or wrap.", mode);
  const std::optional<Border> border = borders.at(mode);
  const Result<PadAmounts> known = padAmountsOf(patch.graph(), patch.node());
  if (!known && patch.target()->takesFreeSizes) return lowerComputedPad(patch, border);
  const PadAmounts amounts = TRY(known);
  patch.callIt(fmt::format("Pad in {} mode by [{}] before and [{}] after", mode,
                           listText(amounts.before), listText(amounts.after)));
  if (border)
    return patch.become(padWithBorder(patch, patch.input(), amounts.before, amounts.after, *border),
                        Claim::Exact);
  const ValueId value = amounts.value == 0 ? ValueId::None : reshape(patch, patch.input(2), {});
  return patch.become(pad(patch, patch.input(), amounts.before, amounts.after, value),
                      Claim::Exact);
}

}  // namespace

Family paddingFamily() {
  return {
      {"lower-pad", "Lower Pad", "Lower"},
      {{"onnx.Pad", lowerPad, "Part of the convolution after it, PAD, PADV2, MIRROR_PAD or GATHER",
        "Constant axes. For `micro`, constant amounts and value."}}};
}

}  // namespace lowerdeck::lowering
