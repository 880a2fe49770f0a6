// Convolutions, pools and normalizations as a file has them.

#include "core/mnn/fit/fitting.h"
#include "core/ops/nn/conv.h"
#include "core/ops/nn/conv_transpose.h"
#include "core/ops/nn/dense.h"
#include "core/ops/nn/filters.h"
#include "core/ops/nn/layer_norm.h"
#include "core/ops/nn/pool.h"
#include "core/tensor/movement.h"

namespace lowerdeck::mnn {
namespace {

using schema::Binary;

// The data from before a Pad that the window can do itself.
ValueId dataWithin(Fitting& fit, Window& window) {
  const Node* pad = fit.graph().producer(fit.node.input(0));
  if (!pad || !isTakenIn(fit.graph(), *pad)) return fit.input();
  const Ints pads = *constantInts(fit.graph(), pad->input(1));
  for (const size_t axis : {0, 1}) {
    window.padsBefore[axis] += pads[2 + axis];
    window.padsAfter[axis] += pads[6 + axis];
  }
  return fit.stored(pad->input(0));
}

Operator convolutionOf(OpType type, const Window& window, int64_t inputs, int64_t outputs,
                       Activation activation) {
  schema::Convolution2DT table;
  schema::Convolution2DCommonT& common =
      *(table.common = std::make_unique<schema::Convolution2DCommonT>());
  const auto pair = [](const Ints& sizes) {
    return std::tuple(static_cast<int32_t>(sizes[0]), static_cast<int32_t>(sizes[1]));
  };
  std::tie(common.kernelY, common.kernelX) = pair(window.kernel);
  std::tie(common.strideY, common.strideX) = pair(window.strides);
  std::tie(common.dilateY, common.dilateX) = pair(window.dilations);
  std::tie(common.padY, common.padX) = pair(window.padsBefore);
  std::tie(common.inputCount, common.outputCount) = pair({inputs, outputs});
  if (window.padsFollowSize)
    common.padMode = schema::PadMode::SAME;
  else if (window.padsBefore != window.padsAfter)
    common.pads = narrowed(window.onnxPads());
  if (type == OpType::ConvolutionDepthwise || type == OpType::DeconvolutionDepthwise)
    common.group = common.outputCount;
  common.relu = activation == Activation::Relu;
  common.relu6 = activation == Activation::Relu6;
  return Operator::of(type, std::move(table));
}

// Some filters of a constant, with their scales.
ValueId filtersOf(Fitting& fit, ValueId id, int64_t first, int64_t count) {
  if (count == fit.shape(id)[0]) return id;
  SliceRanges part{Ints(fit.shape(id).size()), Ints(fit.shape(id).size(), 1), fit.shape(id)};
  std::tie(part.starts[0], part.shape[0]) = std::pair(first, count);
  const Value whole = fit.value(id);
  if (!whole.constant) return fit.slice(id, part);
  const ValueId piece = fit.constant(sliceAxis(whole.constant.load(), 0, first, count), "weight");
  if (!whole.type.quant) return piece;
  QuantParams quant = *whole.type.quant;
  const auto keep = [&](auto& numbers) {
    const int64_t each = std::ssize(numbers) / whole.type.shape[0];
    if (each > 0)
      numbers =
          std::vector(numbers.begin() + first * each, numbers.begin() + (first + count) * each);
  };
  keep(quant.scales);
  keep(quant.zeroPoints);
  keep(quant.offsets);
  fit.setQuantization(piece, whole.type.element, quant);
  return piece;
}

// MNN's layers have one group, or one for each channel. Others become a layer for each group.
ValueId addLayer(Fitting& fit, OpType type, ValueId data, ValueId weights, const Window& window,
                 int64_t groups, Activation activation) {
  const bool isTransposed = type == OpType::Deconvolution;
  const int64_t outputs = fit.shape(weights)[0];
  const ValueId bias = fit.node.hasInput(2)
                           ? fit.input(2)
                           : fit.constant(Tensor(ElementType::Float32, {outputs}), "bias");
  if (const int64_t repeats = outputs / groups; groups > 1 && groups == fit.shape(data)[1]) {
    Ints sources = identityPermutation(outputs);
    for (int64_t& source : sources) source /= repeats;
    if (repeats > 1) data = fit.gather(data, fit.int32s(sources, "channels"), 1);
    type = isTransposed ? OpType::DeconvolutionDepthwise : OpType::ConvolutionDepthwise;
    groups = 1;
  }
  SliceRanges group{Ints(4), Ints(4, 1), fit.shape(data)};
  group.shape[1] /= groups;
  ValueIds parts;
  for (int64_t first = 0; first < outputs;
       first += outputs / groups, group.starts[1] += group.shape[1]) {
    ValueId filters = filtersOf(fit, weights, first, outputs / groups);
    if (type == OpType::Deconvolution)
      filters = fit.value(filters).constant ? fit.transposedConstant(filters, {1, 0, 2, 3})
                                            : fit.permute(filters, {1, 0, 2, 3});
    Window cropping = window;
    for (int64_t& pad : cropping.padsAfter) pad = std::max<int64_t>(pad, 0);
    Operator op = convolutionOf(type, cropping, group.shape[1], outputs / groups, activation);
    if (cropping != window)
      op.parameters.AsConvolution2D()->common->outPads =
          narrowed({cropping.padsAfter[0] - window.padsAfter[0],
                    cropping.padsAfter[1] - window.padsAfter[1]});
    parts.push_back(fit.compute(op,
                                {fit.packed(fit.slice(data, group)), fit.plain(filters),
                                 fit.plain(filtersOf(fit, bias, first, outputs / groups))},
                                activation));
  }
  const ValueId result = parts.size() == 1
                             ? parts[0]
                             : fit.move(Operator::of(OpType::Concat, schema::AxisT{{}, 1}), parts);
  if (activation != Activation::ReluN1To1 || fit.type(result).quant) return result;
  return fit.emit(Operator::of(OpType::ReLU6, schema::Relu6T{{}, -1, 1}), {result});
}

Outcome fitConv(Fitting& fit) {
  nn::Conv conv = *fit.node.as<nn::Conv>();
  if (conv.window.rank() != 2) return decline("MNN's convolution is over two axes.");
  const ValueId data = dataWithin(fit, conv.window);
  return fit.become(addLayer(fit, OpType::Convolution, data, fit.input(1), conv.window, conv.groups,
                             conv.activation));
}

Outcome fitConvTranspose(Fitting& fit) {
  const nn::ConvTranspose& conv = *fit.node.as<nn::ConvTranspose>();
  if (conv.window.rank() != 2) return decline("MNN's convolution is over two axes.");
  return fit.become(addLayer(fit, OpType::Deconvolution, fit.input(), fit.input(1), conv.window,
                             conv.groups, conv.activation));
}

// Only convolutions have packed weights and int8 kernels, so each row becomes a picture of one
// pixel.
Outcome fitDense(Fitting& fit) {
  const Shape weights = fit.shape(fit.node.input(1));
  const Shape rows(fit.outputShape().begin(), fit.outputShape().end() - 1);
  const ValueId data = fit.input();
  const ValueId pixels = fit.reshape(data, {elementCount(rows), weights[1], 1, 1});
  const ValueId filters = fit.reshape(fit.input(1), {weights[0], weights[1], 1, 1});
  const Window point{{1, 1}, {1, 1}, {1, 1}, {0, 0}, {0, 0}};
  const ValueId sums = addLayer(fit, OpType::Convolution, pixels, filters, point, 1,
                                fit.node.as<nn::Dense>()->activation);
  if (std::ranges::count(rows, kFreeDim) <= 1)
    return fit.become(fit.reshape(sums, fit.outputShape()));
  const ValueId leading =
      fit.slice(fit.emit({OpType::Shape}, {fit.plain(data)}), {{0}, {1}, {std::ssize(rows)}});
  const ValueId sizes =
      fit.emit(Operator::of(OpType::Concat, schema::AxisT{}), {leading, fit.int32s({weights[0]})});
  return fit.become(
      fit.move(Operator::of(OpType::Reshape, schema::ReshapeT{}), {fit.plain(sums), sizes}));
}

Outcome fitPool(Fitting& fit) {
  nn::Pool pool = *fit.node.as<nn::Pool>();
  if (pool.window.padsFollowSize) return decline("Its padding needs fixed sizes.");
  if (pool.window.dilations != Ints{1, 1} || !pool.countedBefore.empty())
    return decline("MNN's pooling is over two axes, without dilation.");
  const ValueId data = dataWithin(fit, pool.window);
  const std::vector<int32_t> kernel = narrowed(pool.window.kernel);
  const std::vector<int32_t> strides = narrowed(pool.window.strides);
  schema::PoolT table{.kernelX = kernel[1],
                      .kernelY = kernel[0],
                      .strideX = strides[1],
                      .strideY = strides[0],
                      .ceilModel = false,
                      .pads = narrowed(pool.window.onnxPads()),
                      .countType = schema::CountType::EXCLUDE_PADDING};
  if (pool.kind == nn::Pool::Kind::Average) table.type = schema::PoolType::AVEPOOL;
  const Operator op = Operator::of(OpType::Pooling, table);
  return fit.become(pool.kind == nn::Pool::Kind::Max ? fit.move(op, {fit.packed(data)})
                                                     : fit.emit(op, {fit.packed(data)}));
}

// MNN normalizes the last axes, with a gamma and a beta for each of their elements.
Outcome fitLayerNorm(Fitting& fit) {
  const nn::LayerNorm& norm = *fit.node.as<nn::LayerNorm>();
  const Shape shape = fit.outputShape();
  Permutation order = identityPermutation(std::ssize(shape));
  std::ranges::stable_partition(
      order, [&](int64_t axis) { return std::ranges::count(norm.axes, axis) == 0; });
  const Shape normalized(shape.end() - std::ssize(norm.axes), shape.end());
  const auto fits = [&](size_t i) {
    return !fit.node.hasInput(i) ||
           (fit.graph().constant(fit.node.input(i)) &&
            paddedToRank(fit.shape(fit.node.input(i)), std::ssize(shape)) ==
                paddedToRank(normalized, std::ssize(shape)));
  };
  const bool scalesItself = isIdentity(order) && fit.node.hasInput(1) && fits(1) && fits(2);
  ValueIds inputs{fit.plain(fit.permute(fit.input(), order))};
  if (scalesItself) {
    const Shape flat{elementCount(normalized)};
    inputs.push_back(fit.reshape(fit.input(1), flat));
    inputs.push_back(fit.node.hasInput(2)
                         ? fit.reshape(fit.input(2), flat)
                         : fit.constant(Tensor(ElementType::Float32, flat), "beta"));
  }
  schema::LayerNormT table{.epsilon = norm.epsilon};
  for (auto axis = static_cast<int32_t>(-std::ssize(norm.axes)); axis < 0; ++axis)
    table.axis.push_back(axis);
  ValueId result =
      fit.permute(fit.emit(Operator::of(OpType::LayerNorm, table), inputs), inverseOf(order));
  for (const size_t i : {1, 2}) {
    if (!scalesItself && fit.node.hasInput(i))
      result = fit.binary(i == 1 ? Binary::MUL : Binary::ADD, result, fit.input(i));
  }
  return fit.become(result);
}

Outcome fitMatMul(Fitting& fit) {
  schema::MatMulT table{.T = schema::DataType::DT_FLOAT};
  return fit.become(fit.emit(Operator::of(OpType::MatMul, table),
                             {fit.plain(fit.input(0)), fit.plain(fit.input(1))}));
}

// A product with a triangle of ones.
Outcome fitCumSum(Fitting& fit) {
  constexpr int64_t kLongest = 4096;
  const int64_t rank = std::ssize(fit.outputShape());
  const int64_t axis = TRY(
      normalizeAxis(constantInts(fit.graph(), fit.node.input(1)).value_or(Ints{rank}).at(0), rank));
  const int64_t size = fit.outputShape()[axis];
  if (size > kLongest || !isStatic(fit.outputShape()))
    return decline("It needs fixed sizes, and an axis of at most {}.", kLongest);
  std::vector<float> ones(size * size);
  for (int64_t i = 0; i < size * size; ++i) {
    const int64_t ahead = (i % size - i / size) * (fit.onnx().getInt("reverse", 0) != 0 ? -1 : 1);
    ones[i] = ahead >= fit.onnx().getInt("exclusive", 0) ? 1 : 0;
  }
  const auto cast = [&](ValueId id, ElementType to) {
    return fit.type(id).element == to
               ? id
               : fit.emit(Operator::of(OpType::Cast, schema::CastParamT{{}, {}, dataTypeOf(to)}),
                          {id});
  };
  Permutation order = identityPermutation(rank);
  std::swap(order[axis], order.back());
  const ValueId x = fit.input();
  const ValueId rows = fit.reshape(fit.permute(cast(x, ElementType::Float32), order),
                                   {elementCount(fit.outputShape()) / size, size});
  const ValueId sums = fit.emit(Operator::of(OpType::MatMul, schema::MatMulT{}),
                                {fit.plain(rows), fit.constant(Tensor::of({size, size}, ones))});
  return fit.become(cast(fit.permute(fit.reshape(sums, permuted(fit.outputShape(), order)), order),
                         fit.type(x).element));
}

Outcome fitResize(Fitting& fit) {
  using schema::Grid;
  static const std::map<std::string, Grid> kGrids{{"align_corners", Grid::AlignCorners},
                                                  {"half_pixel", Grid::HalfPixels},
                                                  {"asymmetric", Grid::Asymmetric}};
  const std::string mode = fit.onnx().getString("mode", "nearest");
  const auto grid =
      kGrids.find(fit.onnx().getString("coordinate_transformation_mode", "half_pixel"));
  const Shape& from = fit.shape(fit.node.input(0));
  const std::vector<int32_t> to = narrowed(fit.outputShape());
  if (grid == kGrids.end() || !isStatic(from) || to.size() != 4 || from[1] != to[1] ||
      (mode != "linear" && fit.onnx().getString("nearest_mode", "") != "floor")) {
    return decline("MNN's Interp samples other places.");
  }
  const schema::InterpT table{
      .widthScale = static_cast<float>(to[3]) / static_cast<float>(from[3]),
      .heightScale = static_cast<float>(to[2]) / static_cast<float>(from[2]),
      .outputWidth = to[3],
      .outputHeight = to[2],
      .resizeType = mode == "linear" ? 2 : 1,
      .alignCorners = grid->second == Grid::AlignCorners,
      .halfPixelCenters = grid->second == Grid::HalfPixels,
      .ctm = grid->second};
  return fit.become(fit.move(Operator::of(OpType::Interp, table), {fit.packed(fit.input())}));
}

}  // namespace

bool isLowestConstant(const Graph& graph, ValueId id) {
  if (!graph.constant(id) || graph.constant(id).size() != 1) return false;
  const TensorType& type = graph.type(id);
  const float lowest = type.quant ? static_cast<float>(rangeOf(type.element).min)
                                  : std::numeric_limits<float>::lowest();
  return graph.constant(id).load().toFloats()[0] <= lowest;
}

bool isTakenIn(const Graph& graph, const Node& pad) {
  const Node* reader = matchOnnx(pad, "Pad") ? graph.soleUser(pad.output()) : nullptr;
  const Ints pads = constantInts(graph, pad.input(1)).value_or(Ints());
  if (!reader || reader->input(0) != pad.output() || pads.size() != 8 ||
      std::ranges::min(pads) < 0 || pads[0] + pads[1] + pads[4] + pads[5] > 0 ||
      pad.as<OnnxOp>()->getString("mode", "constant") != "constant") {
    return false;
  }
  if (!pad.hasInput(2)) return reader->as<nn::Conv>() != nullptr;
  return isLowestConstant(graph, pad.input(2)) && reader->as<nn::Pool>() &&
         reader->as<nn::Pool>()->kind == nn::Pool::Kind::Max;
}

Routes layerRoutes() {
  using enum OpType;
  return {{"nn.Conv", {Convolution, fitConv}},
          {"nn.ConvTranspose", {Deconvolution, fitConvTranspose}},
          {"nn.Dense", {Convolution, fitDense}},
          {"nn.Pool", {Pooling, fitPool}},
          {"nn.LayerNorm", {LayerNorm, fitLayerNorm}},
          {"onnx.MatMul", {MatMul, fitMatMul}},
          {"onnx.CumSum", {MatMul, fitCumSum}},
          {"onnx.Resize", {Interp, fitResize}}};
}

}  // namespace lowerdeck::mnn
