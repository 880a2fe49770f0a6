// The operators that move elements, as a file has them.

#include "core/mnn/fit/fitting.h"

namespace lowerdeck::mnn {
namespace {

Outcome fitConcat(Fitting& fit) {
  ValueIds parts;
  for (const ValueId id : fit.node.inputs) parts.push_back(fit.stored(id));
  const schema::AxisT table{{}, static_cast<int32_t>(TRY(axisOf(fit.graph(), fit.node, 0)))};
  return fit.become(fit.compute(Operator::of(OpType::Concat, table), fit.alike(parts)));
}

Outcome fitPad(Fitting& fit) {
  const PadAmounts amounts = TRY(padAmountsOf(fit.graph(), fit.node));
  if (amounts.mode != "constant" && amounts.mode != "reflect")
    return decline("Its mode is {}.", amounts.mode);
  Ints pairs;
  for (size_t axis = 0; axis < amounts.before.size(); ++axis)
    pairs.insert(pairs.end(), {amounts.before[axis], amounts.after[axis]});
  ValueIds inputs{fit.either(fit.input()), fit.int32s(pairs, "pads")};
  if (amounts.value != 0) inputs.push_back(fit.number(amounts.value, inputs[0]));
  const schema::PadParamT table{
      {},
      amounts.mode == "reflect" ? schema::PadValueMode::REFLECT : schema::PadValueMode::CONSTANT};
  const Operator op = Operator::of(OpType::Padding, table);
  return fit.become(amounts.value == 0 ? fit.move(op, inputs) : fit.emit(op, inputs));
}

// A table of codes is stored as int8, and only the rows that are looked up are widened.
Outcome fitGather(Fitting& fit) {
  const int64_t axis = TRY(axisOf(fit.graph(), fit.node, 0));
  const Value table = fit.value(fit.input());
  if (!table.constant || !table.type.quant)
    return fit.become(fit.gather(table.id, fit.input(1), axis));
  if (table.type.quant->scales.size() > 1 || table.type.element != ElementType::Int8)
    return fit.become(fit.gather(fit.realConstant(table.id), fit.input(1), axis));
  const ValueId codes = fit.gather(fit.constant(table.constant, "table"), fit.input(1), axis);
  ValueId rows = fit.emit(
      Operator::of(OpType::Cast,
                   schema::CastParamT{{}, schema::DataType::DT_INT8, schema::DataType::DT_FLOAT}),
      {codes});
  const QuantParams& quant = *table.type.quant;
  if (quant.zeroPoint() != 0)
    rows =
        fit.binary(schema::Binary::SUB, rows, fit.scalar(static_cast<double>(quant.zeroPoint())));
  return fit.become(
      quant.scale() == 1 ? rows : fit.binary(schema::Binary::MUL, rows, fit.scalar(quant.scale())));
}

Outcome fitBlockMove(Fitting& fit) {
  const schema::DepthSpaceParamT table{{},
                                       static_cast<int32_t>(fit.onnx().getInt("blocksize", 1)),
                                       fit.onnx().getString("mode", "DCR") == "CRD"
                                           ? schema::DepthToSpaceMode::CRD
                                           : schema::DepthToSpaceMode::DCR};
  return fit.become(fit.move(
      Operator::of(fit.onnx().type == "DepthToSpace" ? OpType::DepthToSpace : OpType::SpaceToDepth,
                   table),
      {fit.input()}));
}

template <OpType Type>
Outcome fitWithList(Fitting& fit) {
  return fit.become(fit.move({Type}, {fit.plain(fit.input()), fit.input(1)}));
}

Outcome fitReshape(Fitting& fit) {
  const TensorType& output = fit.type(fit.node.output());
  if (output.hasStaticShape() || (fit.graph().constant(fit.node.input(1)) && output.ranked &&
                                  std::ranges::count(output.shape, kFreeDim) == 1))
    return fit.become(fit.reshape(fit.input(), output.shape));
  return fit.become(fit.move(Operator::of(OpType::Reshape, schema::ReshapeT{}),
                             {fit.plain(fit.input()), fit.input(1)}));
}

template <OpType Type>
Outcome fitUnitAxes(Fitting& fit) {
  const std::optional<Ints> axes = constantInts(fit.graph(), fit.node.input(1));
  if (!axes) return decline("Its axes are not constant.");
  return fit.become(fit.move(Operator::of(Type, schema::SqueezeParamT{{}, narrowed(*axes)}),
                             {fit.plain(fit.input())}));
}

Outcome fitShape(Fitting& fit) {
  if (!fit.onnx().attributes.empty()) return decline("It takes a part of the shape.");
  return fit.become(fit.emit({OpType::Shape}, {fit.plain(fit.input())}));
}

Outcome fitRange(Fitting& fit) {
  return fit.become(fit.emit({OpType::Range}, {fit.input(0), fit.input(1), fit.input(2)}));
}

Outcome fitTranspose(Fitting& fit) {
  return fit.become(fit.permute(fit.input(), TRY(permutationOf(fit.graph(), fit.node))));
}

Outcome fitSlice(Fitting& fit) {
  if (const Result<SliceRanges> ranges = sliceRangesOf(fit.graph(), fit.node))
    return fit.become(fit.slice(fit.input(), *ranges));
  if (!fit.node.hasInput(3) || !fit.node.hasInput(4))
    return decline("Its bounds are computed, and it names no axes and steps.");
  return fit.become(fit.sliceBetween(
      {fit.plain(fit.input()), fit.input(1), fit.input(2), fit.input(3), fit.input(4)}));
}

}  // namespace

Routes movementRoutes() {
  using enum OpType;
  return {{"onnx.Concat", {Concat, fitConcat}},
          {"onnx.Pad", {Padding, fitPad}},
          {"onnx.Gather", {GatherV2, fitGather}},
          {"onnx.GatherND", {GatherND, fitWithList<GatherND>}},
          {"onnx.Expand", {BroadcastTo, fitWithList<BroadcastTo>}},
          {"onnx.Tile", {Tile, fitWithList<Tile>}},
          {"onnx.DepthToSpace", {DepthToSpace, fitBlockMove}},
          {"onnx.SpaceToDepth", {SpaceToDepth, fitBlockMove}},
          {"onnx.Reshape", {Reshape, fitReshape}},
          {"onnx.Squeeze", {Squeeze, fitUnitAxes<Squeeze>}},
          {"onnx.Unsqueeze", {Unsqueeze, fitUnitAxes<Unsqueeze>}},
          {"onnx.Shape", {OpType::Shape, fitShape}},
          {"onnx.Range", {Range, fitRange}},
          {"onnx.Transpose", {Permute, fitTranspose}},
          {"onnx.Slice", {StridedSlice, fitSlice}}};
}

}  // namespace lowerdeck::mnn
