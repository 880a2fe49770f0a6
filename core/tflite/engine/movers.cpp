#include <numeric>

#include "core/kernels/fast/moves.h"
#include "core/kernels/reference/activations.h"
#include "core/kernels/storage.h"
#include "core/tensor/movement.h"
#include "core/tflite/engine/registry.h"
#include "core/tflite/ops/block_move.h"
#include "core/tflite/ops/concatenation.h"
#include "core/tflite/ops/gather.h"
#include "core/tflite/ops/pack.h"
#include "core/tflite/ops/pad.h"
#include "core/tflite/ops/split.h"
#include "core/tflite/ops/strided_slice.h"

// These copy elements of any type. Like the device's, they do not rescale, but for CONCATENATION of
// uint8.
namespace lowerdeck::device {
namespace {

namespace fast = kernels::fast;

bool canMoveFast(const Site& site) {
  return site.outputSize() > 0 && sizeOf(site.outputType().element) > 0;
}

// Gives the result of `move` the output's shape. `moves` does the same for the fast kernels.
Result<Kernel> mover(const Site& site, PlainKernel move,
                     const std::vector<fast::Move>& moves = {}) {
  if (site.dataType().element != site.outputType().element) {
    return fail("The input is {} and the output {}; expected the same.",
                nameOf(site.dataType().element), nameOf(site.outputType().element));
  }
  Kernel kernel{[move = std::move(move), shape = site.outputShape()](
                    Inputs inputs) -> Result<Tensor> { return TRY(move(inputs)).reshaped(shape); }};
  if (moves.empty() || !canMoveFast(site)) return kernel;
  kernel.fast = fast::mover(moves, sizeOf(site.outputType().element));
  kernel.fast.operands[0] = tfl::dataInputOf(site.builtin);
  return kernel;
}

Result<Kernel> transposer(const Site& site, const Shape& shape, const Permutation& permutation) {
  return mover(site,
               [=](Inputs inputs) { return transpose(inputs[0].reshaped(shape), permutation); },
               {fast::transposing(shape, permutation)});
}

Result<Kernel> slicer(const Site& site, const Ints& starts, const Ints& steps, const Shape& shape) {
  const size_t data = tfl::dataInputOf(site.builtin);
  return mover(site, [=](Inputs inputs) { return slice(inputs[data], starts, steps, shape); },
               {fast::slicing(site.shape(data), starts, steps, shape)});
}

Result<Kernel> axisSlicer(const Site& site, int64_t axis, int64_t start, int64_t count) {
  Shape shape = site.dataType().shape;
  Ints starts(shape.size());
  starts[axis] = start;
  shape[axis] = count;
  return slicer(site, starts, Ints(shape.size(), 1), shape);
}

// Takes the inputs as having these shapes.
Result<Kernel> concatenator(const Site& site, const std::vector<Shape>& shapes, int64_t axis) {
  const auto join = [=](Inputs inputs) {
    std::vector<Tensor> parts(inputs.size());
    for (size_t i = 0; i < parts.size(); ++i) parts[i] = inputs[i].reshaped(shapes[i]);
    return concat(parts, axis);
  };
  return mover(site, join, fast::concatenating(shapes, axis, site.outputShape()));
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
  std::vector<Ints> picks(site.type(0).rank());
  for (int64_t axis = 0; axis < site.type(0).rank(); ++axis) {
    if (site.outputShape()[axis] == site.shape(0)[axis]) continue;
    picks[axis].resize(site.outputShape()[axis]);
    for (int64_t i = 0; i < std::ssize(picks[axis]); ++i) {
      picks[axis][i] = sourceOf(axis, i);
      if (picks[axis][i] >= 0 && picks[axis][i] < site.shape(0)[axis]) continue;
      return fail("Index {} is outside an axis of size {}.", picks[axis][i], site.shape(0)[axis]);
    }
  }
  const auto gatherAll = [=, shape = site.outputShape()](Inputs inputs) -> Result<Tensor> {
    Tensor result = inputs[0];
    for (int64_t axis = 0; axis < std::ssize(picks); ++axis) {
      if (result.shape()[axis] == shape[axis]) continue;
      result = TRY(gather(result, Tensor::list(picks[axis]), axis));
    }
    return result;
  };
  return mover(site, gatherAll, {fast::picking(site.shape(0), picks)});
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

Result<Kernel> prepareReshape(const Site& site) {
  return transposer(site, {site.outputSize()}, {0});
}

Result<Kernel> prepareTranspose(const Site& site) {
  Permutation permutation = TRY(site.ints(1));
  for (int64_t& axis : permutation) axis = TRY(normalizeAxis(axis, site.type(0).rank()));
  return transposer(site, site.shape(0), permutation);
}

Result<Kernel> prepareConcatenation(const Site& site) {
  const int64_t axis = site.op<tfl::Concatenation>().axis;
  const Result<void> alike = checkAllCodedLikeOutput(site);
  if (!alike && site.outputType().element == ElementType::UInt8) {
    return concatenateRescaling(site, axis);
  }
  TRY(alike);
  std::vector<Shape> shapes(site.node.inputs.size());
  for (size_t i = 0; i < shapes.size(); ++i) shapes[i] = site.shape(i);
  return concatenator(site, shapes, axis);
}

Result<Kernel> preparePad(const Site& site) {
  const Margins margins = TRY(marginsOf(site));
  const bool hasFill = site.node.hasInput(2);
  if (hasFill) TRY(checkCodedLikeOutput(site, 2));
  const TensorType& output = site.outputType();
  const Tensor zero =
      cast(Tensor::scalar<int64_t>(output.quant ? output.quant->zeroPoint() : 0), output.element);
  const auto padded = [=](Inputs inputs) {
    return pad(inputs[0], margins.before, margins.after, hasFill ? inputs[2] : zero);
  };
  Kernel kernel = TRY(mover(site, padded));
  if (const Constant fill = hasFill ? site.graph.constant(site.node.input(2)) : zero;
      fill && canMoveFast(site)) {
    kernel.fast = fast::padder(fast::pasting(0, site.shape(0), output.shape, margins.before),
                               fill.load(), site.outputSize());
  }
  return kernel;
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
  return slicer(site, ranges.starts, ranges.steps, ranges.shape);
}

Result<Kernel> prepareGather(const Site& site) {
  const int64_t axis = TRY(normalizeAxis(site.op<tfl::Gather>().axis, site.type(0).rank()));
  return mover(site, [=](Inputs inputs) { return gather(inputs[0], inputs[1], axis); });
}

Result<Kernel> prepareGatherNd(const Site& site) {
  const Shape sizes(site.shape(0).begin(), site.shape(0).begin() + site.shape(1).back());
  if (elementCount(sizes) == 0 || sizes.empty()) return fail("It addresses nothing.");
  return mover(site, [=](Inputs inputs) -> Result<Tensor> {
    const Ints indices = inputs[1].toInts();
    Ints rows(indices.size() / sizes.size());
    for (size_t i = 0; i < indices.size(); ++i) {
      const int64_t size = sizes[i % sizes.size()];
      if (indices[i] < 0 || indices[i] >= size)
        return fail("Index {} is outside an axis of size {}.", indices[i], size);
      rows[i / sizes.size()] = rows[i / sizes.size()] * size + indices[i];
    }
    return gather(inputs[0].reshaped({elementCount(sizes), inputs[0].size() / elementCount(sizes)}),
                  Tensor::list(rows), 0);
  });
}

Result<Kernel> prepareBroadcastTo(const Site& site) {
  return mover(
      site, [shape = site.outputShape()](Inputs inputs) { return broadcastTo(inputs[0], shape); },
      {fast::broadcasting(site.shape(0), site.outputShape())});
}

Result<Kernel> prepareBlockMove(const Site& site) {
  const int64_t block = site.op<tfl::BlockMove>().block;
  const kernels::ImageSize in = imageSizeOf(site.shape(0));
  // Both ways swap the coarse column with the row inside the block.
  const Shape split =
      site.builtin == tfl::Builtin::DEPTH_TO_SPACE
          ? Shape{in.batch * in.height, in.width, block, in.channels / block}
          : Shape{in.batch * in.height / block, block, in.width / block, block * in.channels};
  return transposer(site, split, {0, 2, 1, 3});
}

Result<Kernel> prepareSlice(const Site& site) {
  const Ints starts = TRY(site.ints(1));
  return slicer(site, starts, Ints(starts.size(), 1), site.outputShape());
}

Result<Kernel> preparePack(const Site& site) {
  TRY(checkAllCodedLikeOutput(site));
  const int64_t axis = site.op<tfl::Pack>().axis;
  Shape layer = site.outputShape();
  layer[axis] = 1;
  return concatenator(site, std::vector(site.node.inputs.size(), layer), axis);
}

Result<Kernel> prepareUnpack(const Site& site) {
  const int64_t axis = site.op<tfl::Unpack>().axis;
  return axisSlicer(site, axis, static_cast<int64_t>(site.output), 1);
}

Result<Kernel> prepareSplit(const Site& site) {
  const tfl::Split::Cuts cuts = TRY(site.op<tfl::Split>().cuts(
      site.graph.operands(site.node), static_cast<int>(site.node.outputs.size())));
  const std::span before = std::span(cuts.sizes).first(site.output);
  const int64_t start = std::accumulate(before.begin(), before.end(), int64_t{0});
  return axisSlicer(site, cuts.axis, start, cuts.sizes[site.output]);
}

Result<Kernel> prepareShape(const Site& site) {
  const Tensor sizes = cast(Tensor::list(site.shape(0)), site.outputType().element);
  return Kernel{[=](Inputs) { return Tensor(sizes); }};
}

}  // namespace

KernelEntries moverKernels() {
  return {
      {tfl::Builtin::RESHAPE, {prepareReshape, true}},
      {tfl::Builtin::TRANSPOSE, {prepareTranspose, true}},
      {tfl::Builtin::CONCATENATION, {prepareConcatenation, true}},
      {tfl::Builtin::PAD, {preparePad, true}},
      {tfl::Builtin::PADV2, {preparePad, true}},
      {tfl::Builtin::MIRROR_PAD, {prepareMirrorPad, true}},
      {tfl::Builtin::STRIDED_SLICE, {prepareStridedSlice, true}},
      {tfl::Builtin::GATHER, {prepareGather, true}},
      {tfl::Builtin::GATHER_ND, {prepareGatherNd}},
      {tfl::Builtin::REVERSE_V2, {}},
      {tfl::Builtin::TILE, {prepareTile, true}},
      {tfl::Builtin::BROADCAST_TO, {prepareBroadcastTo, true}},
      {tfl::Builtin::DEPTH_TO_SPACE, {prepareBlockMove, true}},
      {tfl::Builtin::SPACE_TO_DEPTH, {prepareBlockMove, true}},
      {tfl::Builtin::SQUEEZE, {prepareReshape, true}},
      {tfl::Builtin::EXPAND_DIMS, {prepareReshape, true}},
      {tfl::Builtin::DENSIFY, {prepareReshape, true}},
      {tfl::Builtin::SLICE, {prepareSlice, true}},
      {tfl::Builtin::PACK, {preparePack, true}},
      {tfl::Builtin::UNPACK, {prepareUnpack, true}},
      {tfl::Builtin::SPLIT, {prepareSplit, true}},
      {tfl::Builtin::SPLIT_V, {prepareSplit, true}},
      {tfl::Builtin::SHAPE, {prepareShape, true}},
  };
}

}  // namespace lowerdeck::device
