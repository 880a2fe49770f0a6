// The meaning of the operators that move elements or compute shapes.

#include <numeric>

#include "core/base/text.h"
#include "core/graph/limits.h"
#include "core/mnn/ops/spelling.h"
#include "core/ops/onnx/formulas.h"

namespace lowerdeck::mnn {
namespace {

constexpr int64_t kFarIndex = std::numeric_limits<int32_t>::max();

ValueId channelsLast(const Spelling& s, ValueId id, int64_t rank) {
  return rank < 3 ? id : addTranspose(s.builder, id, toChannelsLast(rank));
}
ValueId channelsFirst(const Spelling& s, ValueId id, int64_t rank) {
  return rank < 3 ? id : addTranspose(s.builder, id, toChannelsFirst(rank));
}

ValueId spellConvertTensor(const Spelling& s) {
  const bool toLast = s.op.outputFormat({}) == Format::NHWC;
  if (toLast == (s.op.format() == Format::NHWC)) return s.input();
  return (toLast ? channelsLast : channelsFirst)(s, s.input(), s.rank());
}

ValueId spellReshape(const Spelling& s) {
  const auto& reshape = s.op.get<schema::ReshapeT>();
  const auto reshaped = [&](ValueId data, ValueId shape) {
    const ValueId result = s.builder.addMover(
        OnnxOp{"Reshape"}, {data, shape == ValueId::None ? s.builder.int64s({}) : shape});
    const TensorType& to = s.builder.type(result);
    if (s.type().hasStaticShape() && to.hasStaticShape() &&
        s.type().sizeOrZero() != to.sizeOrZero())
      Spelling::refuse("It cannot reshape {} to {}.", shapeText(s.type().shape),
                       shapeText(to.shape));
    return result;
  };
  if (s.op.format() != Format::NC4HW4 || reshape.dimType != Format::NHWC)
    return reshaped(s.input(), s.listOr(1, reshape.dims));
  Shape dims(reshape.dims.begin(), reshape.dims.end());
  const int64_t rank = s.has(1) ? elementCount(s.fixedShape(1)) : std::ssize(dims);
  if (rank > kMaxRank) Spelling::refuse("It gives {} axes.", rank);
  if (dims.size() > 2) dims = permuted(dims, toChannelsLast(std::ssize(dims)));
  return channelsFirst(
      s,
      reshaped(channelsLast(s, s.input(), s.rank()), s.has(1) ? s.list(1) : s.builder.int64s(dims)),
      rank);
}

ValueId spellFlatten(const Spelling& s) {
  const auto& flatten = s.op.get<schema::FlattenT>();
  if (flatten.endAxis == 0) return s.add("Flatten", {s.input()}, {{"axis", int64_t{flatten.axis}}});
  Shape shape = s.fixedShape();
  const int64_t first = Spelling::must(normalizeAxis(flatten.axis, s.rank()));
  const int64_t last = std::max(first, Spelling::must(normalizeAxis(flatten.endAxis, s.rank())));
  shape.erase(shape.begin() + first + 1, shape.begin() + last + 1);
  shape[first] = kFreeDim;
  return addReshape(s.builder, s.input(), shape);
}

ValueId spellTranspose(const Spelling& s) {
  const std::vector<int32_t>& dims = s.op.get<schema::PermuteT>().dims;
  Permutation order = s.has(1) ? s.ints(1) : Ints(dims.begin(), dims.end());
  if (order.empty()) return s.add("Transpose", {s.input()});
  for (int64_t& axis : order) axis = Spelling::must(normalizeAxis(axis, std::ssize(order)));
  if (!isPermutation(order) || (s.type().ranked && s.rank() != std::ssize(order)))
    Spelling::refuse("[{}] is no order of its axes.", listText(order));
  return addTranspose(s.builder, s.input(), order);
}

ValueId spellSqueeze(const Spelling& s) {
  return s.add(EnumNameOpType(s.op.type),
               {s.input(), s.listOr(1, s.op.get<schema::SqueezeParamT>().squeezeDims)});
}

ValueId spellExpandDims(const Spelling& s) {
  return s.add("Unsqueeze", {s.input(), s.listOr(1, {s.op.get<schema::ExpandDimsT>().axis})});
}

ValueId spellConcat(const Spelling& s) {
  const bool stacks = s.op.type == OpType::Pack;
  const int64_t axis =
      stacks ? s.op.get<schema::PackParamT>().axis : s.op.get<schema::AxisT>().axis;
  if (!s.has(0)) Spelling::refuse("It has no input.");
  ValueIds parts = s.inputs;
  for (ValueId& part : parts) {
    const TensorType& type = s.builder.type(part);
    if (stacks || (type.ranked && type.rank() == 0))
      part = s.add("Unsqueeze", {part, s.builder.int64s({axis})});
  }
  return s.add("Concat", parts, {{"axis", axis}});
}

ValueId addSlice(const Spelling& s, const Ints& starts, const Ints& ends, const Ints& axes,
                 const Ints& steps) {
  Builder& b = s.builder;
  return s.add("Slice", {s.input(), b.int64s(starts, "starts"), b.int64s(ends, "ends"),
                         b.int64s(axes, "axes"), b.int64s(steps, "steps")});
}

ValueIds spellSplit(const Spelling& s) {
  const auto& slice = s.op.get<schema::SliceT>();
  const bool cuts = slice.sourceType == schema::Source::CAFFE;
  OnnxOp split{"Split", {{"axis", int64_t{slice.axis}}}};
  if (s.has(1)) return s.builder.addMany(split, {s.input(), s.list(1)}, s.outputCount);
  if (slice.slicePoints.size() < (cuts ? 1 : 2)) {
    split.set({"num_outputs", int64_t{s.outputCount}});
    return s.builder.addMany(split, {s.input()}, s.outputCount);
  }
  // A size of -1 is the rest, so the parts after it count from the end.
  const Ints points(slice.slicePoints.begin(), slice.slicePoints.end());
  ValueIds parts;
  int64_t start = 0;
  for (int64_t i = 0; i < s.outputCount; ++i) {
    int64_t end = kFarIndex;
    if (i < std::ssize(points))
      end = cuts            ? points[i]
            : points[i] < 0 ? -std::reduce(points.begin() + i + 1, points.end())
                            : start + points[i];
    parts.push_back(addSlice(s, {start}, {end == 0 && i + 1 == s.outputCount ? kFarIndex : end},
                             {slice.axis}, {1}));
    start = end;
  }
  return parts;
}

ValueIds spellUnpack(const Spelling& s) {
  ValueIds parts;
  for (int64_t i = 0; i < s.outputCount; ++i) {
    parts.push_back(s.add("Gather", {s.input(), s.builder.constant(Tensor::scalar(i))},
                          {{"axis", int64_t{s.op.get<schema::AxisT>().axis}}}));
  }
  return parts;
}

ValueId spellSliceTf(const Spelling& s) {
  if (s.isConstant(1) && s.isConstant(2) && s.ints(1).size() == s.ints(2).size()) {
    const Ints starts = s.ints(1);
    Ints ends = s.ints(2);
    for (size_t i = 0; i < ends.size(); ++i)
      ends[i] = ends[i] < 0 || (starts[i] < 0 && starts[i] + ends[i] == 0) ? kFarIndex
                                                                           : starts[i] + ends[i];
    return addSlice(s, starts, ends, identityPermutation(std::ssize(ends)), Ints(ends.size(), 1));
  }
  const ValueId starts = s.list(1);
  const ValueId sizes = s.list(2);
  const ValueId takesRest = s.add("Less", {sizes, s.builder.int64s({0})});
  return s.add(
      "Slice",
      {s.input(), starts,
       s.add("Where", {takesRest, s.builder.int64s({kFarIndex}), s.add("Add", {starts, sizes})})});
}

ValueId spellStridedSlice(const Spelling& s) {
  const auto& slice = s.op.get<schema::StridedSliceParamT>();
  if (slice.fromType == 1)
    return s.add("Slice", {s.input(), s.list(1), s.list(2), s.listOr(3, {}), s.listOr(4, {})});
  // Bounds that are computed count as they are, so no mask may need them.
  const bool isComputed = !(s.isConstant(1) && s.isConstant(2)) &&
                          (slice.beginMask | slice.endMask | slice.ellipsisMask |
                           slice.newAxisMask | slice.shrinkAxisMask) == 0;
  if (isComputed)
    return s.add("Slice", {s.input(), s.list(1), s.list(2), ValueId::None, s.listOr(3, {})});
  const Ints begins = s.ints(1);
  const Ints limits = s.ints(2);
  const Ints strides = s.has(3) ? s.ints(3) : Ints(begins.size(), 1);
  const int64_t count = std::ssize(begins);
  if (count > 31 || std::ssize(limits) != count || std::ssize(strides) != count)
    Spelling::refuse("Its bounds differ in length.");
  Ints starts;
  Ints ends;
  Ints axes;
  Ints steps;
  Ints dropped;
  Ints added;
  for (int64_t i = 0, axis = 0; i < count; ++i) {
    const auto masks = [i](int32_t mask) { return (mask >> i & 1) != 0; };
    if (masks(slice.ellipsisMask)) {
      axis = s.rank() -
             (count - 1 - i - std::popcount(static_cast<uint32_t>(slice.newAxisMask) >> (i + 1)));
    } else if (masks(slice.newAxisMask)) {
      added.push_back(axis - std::ssize(dropped) + std::ssize(added));
    } else {
      const bool shrinks = masks(slice.shrinkAxisMask);
      steps.push_back(shrinks ? 1 : strides[i]);
      const int64_t far = steps.back() > 0 ? kFarIndex : -kFarIndex;
      starts.push_back(masks(slice.beginMask) && !shrinks ? -far : begins[i]);
      ends.push_back(shrinks                ? (begins[i] == -1 ? far : begins[i] + 1)
                     : masks(slice.endMask) ? far
                                            : limits[i]);
      if (shrinks) dropped.push_back(axis);
      axes.push_back(axis++);
    }
  }
  ValueId result = axes.empty() ? s.input() : addSlice(s, starts, ends, axes, steps);
  if (!dropped.empty()) result = s.add("Squeeze", {result, s.builder.int64s(dropped)});
  return added.empty() ? result : s.add("Unsqueeze", {result, s.builder.int64s(added)});
}

ValueId spellPadding(const Spelling& s) {
  using enum schema::PadValueMode;
  const schema::PadValueMode mode = s.op.get<schema::PadParamT>().mode;
  ValueId pads = ValueId::None;
  if (s.isConstant(1) || mode == SYMMETRIC) {
    const Ints pairs = s.ints(1);
    if (pairs.size() % 2 != 0) Spelling::refuse("Its amounts are not pairs.");
    Ints amounts(pairs.size());
    for (size_t i = 0; i < pairs.size(); ++i) amounts[i % 2 * pairs.size() / 2 + i / 2] = pairs[i];
    if (mode == SYMMETRIC && amounts.size() == 2 * s.fixedShape().size())
      return spellSymmetricPad(s.builder, s.input(), amounts);
    pads = s.builder.int64s(amounts, "pads");
  } else {
    pads = addReshape(
        s.builder, addTranspose(s.builder, addReshape(s.builder, s.list(1), {kFreeDim, 2}), {1, 0}),
        {kFreeDim});
  }
  const ValueId fill =
      s.has(2) ? addReshape(s.builder, addCast(s.builder, s.input(2), s.type().realElement()), {})
               : ValueId::None;
  return s.add("Pad", {s.input(), pads, fill},
               {{"mode", std::string(mode == CONSTANT ? "constant"
                                     : mode == EDGE   ? "edge"
                                                      : "reflect")}});
}

ValueId spellGather(const Spelling& s) {
  const Ints axis = s.has(2) ? s.ints(2) : Ints{s.op.get<schema::AxisT>().axis};
  if (axis.size() != 1) Spelling::refuse("It takes one axis.");
  return s.add("Gather", {s.input(), s.input(1)}, {{"axis", axis[0]}});
}

ValueId spellGatherNd(const Spelling& s) {
  return s.add("GatherND", {s.input(), addCast(s.builder, s.input(1), ElementType::Int64)},
               {{"batch_dims", int64_t{s.op.get<schema::AxisT>().axis}}});
}

ValueId spellScatter(const Spelling& s) {
  const ValueId data =
      s.has(3) ? s.input(3) : s.add("Expand", {s.builder.scalar(0, s.type(1).element), s.list(2)});
  const schema::Binary function = s.op.get<schema::BinaryOpT>().opType;
  std::string reduction = "none";
  if (s.op.parameters.value && static_cast<int>(function) >= 0) {
    if (function != schema::Binary::ADD && function != schema::Binary::MUL)
      Spelling::refuse("Only sums and products are known.");
    reduction = function == schema::Binary::ADD ? "add" : "mul";
  }
  return s.add("ScatterND", {data, addCast(s.builder, s.input(), ElementType::Int64), s.input(1)},
               {{"reduction", reduction}});
}

ValueId spellBlockMove(const Spelling& s) {
  const auto& move = s.op.get<schema::DepthSpaceParamT>();
  std::vector<Attribute> attributes{{"blocksize", int64_t{move.blockSize}}};
  if (s.op.type == OpType::DepthToSpace)
    attributes.push_back({"mode", std::string(EnumNameDepthToSpaceMode(move.mode))});
  const int64_t moved = s.op.format() == Format::NHWC ? s.rank() : 0;
  return channelsLast(
      s, s.add(EnumNameOpType(s.op.type), {channelsFirst(s, s.input(), moved)}, attributes), moved);
}

ValueId spellShape(const Spelling& s) {
  const auto& part = s.op.get<schema::ShapeParamT>();
  std::vector<Attribute> attributes;
  if (part.hasStart) attributes.push_back({"start", int64_t{part.start}});
  if (part.hasEnd) attributes.push_back({"end", int64_t{part.end}});
  const bool isMoved = s.op.format() == Format::NC4HW4 && s.op.shapeOrder == Format::NHWC;
  return s.asInt32(
      s.add("Shape", {isMoved ? channelsLast(s, s.input(), s.rank()) : s.input()}, attributes));
}

ValueId spellRank(const Spelling& s) {
  if (s.type().ranked) return s.builder.scalar(static_cast<double>(s.rank()), ElementType::Int32);
  return s.asInt32(s.add("Size", {s.add("Shape", {s.input()})}));
}

ValueId spellRange(const Spelling& s) {
  const auto bound = [&](size_t index) { return addReshape(s.builder, s.input(index), {}); };
  return s.add("Range", {bound(0), bound(1), bound(2)});
}

ValueId spellReverse(const Spelling& s) {
  const Ints axes = s.ints(1);
  return addSlice(s, Ints(axes.size(), -1), Ints(axes.size(), -kFarIndex), axes,
                  Ints(axes.size(), -1));
}

}  // namespace

Meanings movementMeanings() {
  using enum OpType;
  using S = const Spelling&;
  constexpr OpCategory kMoves = OpCategory::Movement;
  return {
      {Identity, {kMoves, +[](S s) { return s.inputs; }}},
      {ConvertTensor, {kMoves, spellConvertTensor}},
      {Reshape, {kMoves, spellReshape}},
      {Flatten, {kMoves, spellFlatten}},
      {Permute, {kMoves, spellTranspose}},
      {Transpose, {kMoves, spellTranspose}},
      {Squeeze, {kMoves, spellSqueeze}},
      {Unsqueeze, {kMoves, spellSqueeze}},
      {ExpandDims, {kMoves, spellExpandDims}},
      {Concat, {kMoves, spellConcat}},
      {Pack, {kMoves, spellConcat}},
      {Unpack, {kMoves, spellUnpack}},
      {Slice, {kMoves, spellSplit}},
      {SliceTf, {kMoves, spellSliceTf}},
      {StridedSlice, {kMoves, spellStridedSlice}},
      {Padding, {kMoves, spellPadding}},
      {Gather, {kMoves, spellGather}},
      {GatherV2, {kMoves, spellGather}},
      {GatherND, {kMoves, spellGatherNd}},
      {ScatterNd, {kMoves, spellScatter}},
      {DepthToSpace, {kMoves, spellBlockMove}},
      {SpaceToDepth, {kMoves, spellBlockMove}},
      {Reverse, {kMoves, spellReverse}},
      {BroadcastTo, {kMoves, +[](S s) { return s.add("Expand", {s.input(), s.list(1)}); }}},
      {Tile, {kMoves, +[](S s) { return s.add("Tile", {s.input(), s.list(1)}); }}},
      {Fill, {OpCategory::Other, +[](S s) { return s.add("Expand", {s.input(1), s.list(0)}); }}},
      {Range, {OpCategory::Other, spellRange}},
      {Shape, {OpCategory::Other, spellShape}},
      {Rank, {OpCategory::Other, spellRank}},
      {Size, {OpCategory::Other, +[](S s) { return s.asInt32(s.add("Size", {s.input()})); }}}};
}

}  // namespace lowerdeck::mnn
