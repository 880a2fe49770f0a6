#include <numeric>

#include "core/kernels/reference/activations.h"
#include "core/kernels/storage.h"
#include "core/ops/tfl/block_move.h"
#include "core/ops/tfl/concatenation.h"
#include "core/ops/tfl/gather.h"
#include "core/ops/tfl/pack.h"
#include "core/ops/tfl/pad.h"
#include "core/ops/tfl/split.h"
#include "core/ops/tfl/strided_slice.h"
#include "core/run/device/registry.h"
#include "core/tensor/movement.h"

// These copy elements of any type. Like the device's, they do not rescale, but for CONCATENATION of
// uint8.
namespace lowerdeck::device {
namespace {

// Gives the result of `move` the output's shape.
Result<Kernel> mover(const Site& site, Kernel move) {
  if (site.dataType().element != site.outputType().element) {
    return fail("The input is {} and the output {}; expected the same.",
                nameOf(site.dataType().element), nameOf(site.outputType().element));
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

Result<Kernel> concatenateRescaling(const Site& site, int64_t axis) {
  const kernels::Coding output = TRY(site.outputCoding());
  std::vector<kernels::reference::CodeTable> tables;
  tables.reserve(site.node.inputs.size());
  for (size_t i = 0; i < site.node.inputs.size(); ++i) {
    tables.push_back(kernels::reference::concatenationTable(TRY(site.coding(i)), output));
  }
  return mover(site, [=](Inputs inputs) {
    std::vector<Tensor> parts(inputs.size());
    for (size_t i = 0; i < inputs.size(); ++i) {
      std::vector<int32_t> codes = kernels::widened(inputs[i]);
      kernels::reference::lookUp(tables[i], codes, codes);
      parts[i] = kernels::narrowed(codes, output.type, inputs[i].shape());
    }
    return concat(parts, axis);
  });
}

Result<void> checkAllCodedLikeOutput(const Site& site) {
  for (size_t i = 0; i < site.node.inputs.size(); ++i) TRY(checkCodedLikeOutput(site, i));
  return {};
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
  const int64_t axis = site.op<tfl::Concatenation>().axis;
  const Result<void> alike = checkAllCodedLikeOutput(site);
  if (!alike && site.outputType().element == ElementType::UInt8) {
    return concatenateRescaling(site, axis);
  }
  TRY(alike);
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

Result<Kernel> prepareSlice(const Site& site) {
  const Ints starts = TRY(site.ints(1));
  return mover(site, [=, shape = site.outputShape()](Inputs inputs) {
    return slice(inputs[0], starts, Ints(starts.size(), 1), shape);
  });
}

Result<Kernel> preparePack(const Site& site) {
  TRY(checkAllCodedLikeOutput(site));
  const int64_t axis = site.op<tfl::Pack>().axis;
  Shape layer = site.outputShape();
  layer[axis] = 1;
  return mover(site, [=](Inputs inputs) {
    std::vector<Tensor> layers(inputs.size());
    std::ranges::transform(inputs, layers.begin(),
                           [&](const Tensor& input) { return input.reshaped(layer); });
    return concat(layers, axis);
  });
}

Result<Kernel> prepareUnpack(const Site& site) {
  const int64_t axis = site.op<tfl::Unpack>().axis;
  const auto index = static_cast<int64_t>(site.output);
  return mover(site, [=](Inputs inputs) { return sliceAxis(inputs[0], axis, index, 1); });
}

Result<Kernel> prepareSplit(const Site& site) {
  const tfl::Split::Cuts cuts = TRY(site.op<tfl::Split>().cuts(
      site.graph.operands(site.node), static_cast<int>(site.node.outputs.size())));
  const std::span before = std::span(cuts.sizes).first(site.output);
  const int64_t start = std::accumulate(before.begin(), before.end(), int64_t{0});
  return mover(site, [start, axis = cuts.axis, size = cuts.sizes[site.output],
                      data = tfl::dataInputOf(site.builtin)](Inputs inputs) {
    return sliceAxis(inputs[data], axis, start, size);
  });
}

Result<Kernel> prepareShape(const Site& site) {
  const Tensor sizes = cast(Tensor::list(site.shape(0)), site.outputType().element);
  return Kernel([=](Inputs) { return Tensor(sizes); });
}

}  // namespace lowerdeck::device
