#include "core/ops/tfl/block_move.h"
#include "core/ops/tfl/concatenation.h"
#include "core/ops/tfl/gather.h"
#include "core/ops/tfl/pad.h"
#include "core/ops/tfl/strided_slice.h"
#include "core/run/device/registry.h"
#include "core/tensor/movement.h"

// These copy elements of any type. Like the device's, they do not rescale.
namespace lowerdeck::device {
namespace {

// Gives the result of `move` the output's shape.
Result<Kernel> mover(const Site& site, Kernel move) {
  if (site.type(0).element != site.outputType().element) {
    return fail("The input is {} and the output {}; expected the same.",
                nameOf(site.type(0).element), nameOf(site.outputType().element));
  }
  return Kernel([move = std::move(move), shape = site.outputShape()](
                    Inputs inputs) -> Result<Tensor> { return TRY(move(inputs)).reshaped(shape); });
}

Result<void> checkCodedLikeOutput(const Site& site, size_t input) {
  const TensorType& type = site.type(input);
  const TensorType& output = site.outputType();
  const bool sameScales = type.quant && output.quant
                              ? type.quant->scales == output.quant->scales &&
                                    type.quant->zeroPoints == output.quant->zeroPoints
                              : !type.quant && !output.quant;
  if (type.element == output.element && sameScales) return {};
  return fail("Input {} differs from the output in type, scale or zero point; expected the same.",
              input);
}

struct Margins {
  Ints before;
  Ints after;
};

Result<Margins> marginsOf(const Site& site) {
  const Ints amounts = TRY(site.ints(1));
  if (std::ranges::any_of(amounts, [](int64_t amount) { return amount < 0; })) {
    return fail("The padding is negative.");
  }
  Margins margins;
  for (size_t i = 0; i < amounts.size(); ++i) {
    (i % 2 == 0 ? margins.before : margins.after).push_back(amounts[i]);
  }
  return margins;
}

// For each axis, the input index of every output index.
Result<Kernel> gatherAlongEachAxis(const Site& site,
                                   const std::function<int64_t(int64_t, int64_t)>& sourceOf) {
  std::vector<std::pair<int64_t, Tensor>> picks;
  for (int64_t axis = 0; axis < site.type(0).rank(); ++axis) {
    if (site.outputShape()[axis] == site.shape(0)[axis]) continue;
    Ints sources(site.outputShape()[axis]);
    for (int64_t i = 0; i < std::ssize(sources); ++i) sources[i] = sourceOf(axis, i);
    picks.emplace_back(axis, Tensor::list(sources));
  }
  return mover(site, [=](Inputs inputs) -> Result<Tensor> {
    Tensor result = inputs[0];
    for (const auto& [axis, sources] : picks) result = TRY(gather(result, sources, axis));
    return result;
  });
}

}  // namespace

Result<Kernel> prepareReshape(const Site& site) {
  return mover(site, [](Inputs inputs) { return inputs[0]; });
}

Result<Kernel> prepareTranspose(const Site& site) {
  Permutation permutation = TRY(site.ints(1));
  for (int64_t& axis : permutation) axis = TRY(normalizeAxis(axis, site.type(0).rank()));
  return mover(site, [=](Inputs inputs) { return transpose(inputs[0], permutation); });
}

Result<Kernel> prepareConcatenation(const Site& site) {
  for (size_t i = 0; i < site.node.inputs.size(); ++i) TRY(checkCodedLikeOutput(site, i));
  const int64_t axis = site.op<tfl::Concatenation>().axis;
  return mover(site, [=](Inputs inputs) { return concat(inputs, axis); });
}

Result<Kernel> preparePad(const Site& site) {
  const Margins margins = TRY(marginsOf(site));
  const bool hasFill = site.node.hasInput(2);
  if (hasFill) TRY(checkCodedLikeOutput(site, 2));
  const TensorType& output = site.outputType();
  const Tensor zero =
      cast(Tensor::scalar<int64_t>(output.quant ? output.quant->zeroPoint() : 0), output.element);
  return mover(site, [=](Inputs inputs) {
    return pad(inputs[0], margins.before, margins.after, hasFill ? inputs[2] : zero);
  });
}

Result<Kernel> prepareMirrorPad(const Site& site) {
  const Margins margins = TRY(marginsOf(site));
  const int64_t repeated = site.op<tfl::MirrorPad>().symmetric ? 1 : 0;
  return gatherAlongEachAxis(site, [&](int64_t axis, int64_t index) {
    const int64_t position = index - margins.before[axis];
    const int64_t last = site.shape(0)[axis] - 1;
    if (position < 0) return -position - repeated;
    return position > last ? 2 * last - position + repeated : position;
  });
}

Result<Kernel> prepareTile(const Site& site) {
  return gatherAlongEachAxis(
      site, [&](int64_t axis, int64_t index) { return index % site.shape(0)[axis]; });
}

Result<Kernel> prepareStridedSlice(const Site& site) {
  const SliceRanges ranges =
      TRY(site.op<tfl::StridedSlice>().ranges(site.graph.operands(site.node)));
  return mover(site, [=](Inputs inputs) {
    return slice(inputs[0], ranges.starts, ranges.steps, ranges.shape);
  });
}

Result<Kernel> prepareGather(const Site& site) {
  const int64_t axis = TRY(normalizeAxis(site.op<tfl::Gather>().axis, site.type(0).rank()));
  return mover(site, [=](Inputs inputs) { return gather(inputs[0], inputs[1], axis); });
}

Result<Kernel> prepareBroadcastTo(const Site& site) {
  return mover(
      site, [shape = site.outputShape()](Inputs inputs) { return broadcastTo(inputs[0], shape); });
}

Result<Kernel> prepareBlockMove(const Site& site) {
  const int64_t block = site.op<tfl::BlockMove>().block;
  const kernels::ImageSize in = imageSizeOf(site.shape(0));
  // Both ways swap the coarse column with the row inside the block.
  const Shape split =
      site.builtin == tfl::Builtin::DepthToSpace
          ? Shape{in.batch * in.height, in.width, block, in.channels / block}
          : Shape{in.batch * in.height / block, block, in.width / block, block * in.channels};
  return mover(site,
               [=](Inputs inputs) { return transpose(inputs[0].reshaped(split), {0, 2, 1, 3}); });
}

}  // namespace lowerdeck::device
