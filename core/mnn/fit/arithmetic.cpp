// Elementwise operators and reductions as a file has them.

#include "core/mnn/ops/arithmetic.h"

#include <cmath>

#include "core/mnn/fit/fitting.h"
#include "core/ops/nn/activation.h"
#include "core/tensor/quantize.h"

namespace lowerdeck::mnn {
namespace {

using schema::Binary;
using schema::Unary;

template <class Function>
Function functionFor(const std::map<Function, std::string>& functions, const std::string& type) {
  return std::ranges::find_if(functions, [&](const auto& entry) { return entry.second == type; })
      ->first;
}

// The results for the codes from -127 to 127. Without them the runtime goes through float.
std::vector<int8_t> tableOf(Unary function, const TensorType& input, const TensorType& output) {
  if (!input.quant || !output.quant || input.quant->zeroPoint() == -128) return {};
  std::vector<float> results;
  for (int code = -127; code <= 127; ++code) {
    const float x = input.quant->realOf(0, code);
    results.push_back(function == Unary::TANH      ? std::tanh(x)
                      : function == Unary::SIGMOID ? 1 / (1 + std::exp(-x))
                                                   : x * std::clamp(x + 3, 0.0F, 6.0F) / 6);
  }
  const Tensor codes = quantize(Tensor::list(results), ElementType::Int8, *output.quant);
  return {codes.data<int8_t>().begin(), codes.data<int8_t>().end()};
}

Outcome fitUnary(Fitting& fit) {
  schema::UnaryOpT table{
      {}, functionFor(onnxUnaries(), fit.onnx().type), schema::DataType::DT_FLOAT};
  const ValueId x = fit.input();
  const TensorType& output = fit.type(fit.node.output());
  if (fit.onnx().getString("approximate", "") == "tanh") table.opType = Unary::GELU;
  if (table.opType == Unary::SIGN && !isFloat(output.element)) {
    const ValueId zero = fit.number(0, x);
    return fit.become(fit.binary(Binary::SUB, fit.binary(Binary::GREATER, x, zero),
                                 fit.binary(Binary::GREATER, zero, x)));
  }
  const Node* product = fit.graph().soleUser(fit.node.output());
  if (table.opType == Unary::SIGMOID && matchOnnx(product, "Mul") && !output.quant &&
      !fit.type(product->output()).quant &&
      std::ranges::count(product->inputs, fit.node.input(0)) == 1) {
    table.opType = Unary::SILU;
    fit.last = product;
  }
  if (table.opType == Unary::SIGMOID || table.opType == Unary::TANH ||
      table.opType == Unary::HARDSWISH)
    table.tableInt8 = tableOf(table.opType, fit.type(x), output);
  const Operator op = Operator::of(OpType::UnaryOp, table);
  return fit.become(table.tableInt8.empty() ? fit.emit(op, {x}) : fit.compute(op, {x}));
}

// A Relu after it is an option of BinaryOp, and on codes so is any clamp.
Activation takeInClamp(Fitting& fit) {
  const Node* next = fit.graph().soleUser(fit.node.output());
  if ((!matchOnnx(next, "Relu") && !matchOnnx(next, "Clip")) ||
      fit.type(fit.node.output()).element != ElementType::Float32)
    return Activation::None;
  const Result<ClampRange> range = clampRangeOf(fit.graph(), *next);
  const std::optional<Activation> clamp =
      range ? activationFor(range->low, range->high) : std::nullopt;
  if (!clamp || (clamp != Activation::Relu && !fit.type(next->output()).quant))
    return Activation::None;
  fit.last = next;
  return *clamp;
}

Outcome fitBinary(Fitting& fit) {
  if (fit.node.inputs.size() != 2) return decline("MNN's BinaryOp takes two inputs.");
  const std::string& type = fit.onnx().type;
  schema::BinaryOpT table{{},
                          type == "And"  ? Binary::MUL
                          : type == "Or" ? Binary::MAXIMUM
                                         : functionFor(onnxBinaries(), type)};
  ValueIds inputs{fit.input(0), fit.input(1)};
  // The runtime's LESS is wrong for some float tensors.
  if (table.opType == Binary::LESS || table.opType == Binary::LESS_EQUAL) {
    table.opType = table.opType == Binary::LESS ? Binary::GREATER : Binary::GREATER_EQUAL;
    std::swap(inputs[0], inputs[1]);
  }
  if (fit.type(fit.node.output()).element == ElementType::Bool) {
    return fit.become(fit.binary(table.opType, fit.plain(inputs[0]), fit.plain(inputs[1])));
  }
  const Activation clamp = takeInClamp(fit);
  table.activationType = clamp == Activation::Relu && !fit.type(fit.last->output()).quant ? 1 : 0;
  return fit.become(fit.compute(Operator::of(OpType::BinaryOp, table), fit.alike(inputs), clamp));
}

// For integers, MOD has the divisor's sign and FLOORMOD the dividend's.
Outcome fitMod(Fitting& fit) {
  const bool truncates = fit.onnx().getInt("fmod", 0) != 0;
  return fit.become(fit.binary(
      truncates && !isFloat(fit.type(fit.node.output()).element) ? Binary::FLOORMOD : Binary::MOD,
      fit.input(0), fit.input(1)));
}

Outcome fitNot(Fitting& fit) {
  return fit.become(fit.binary(Binary::SUB, fit.scalar(1, ElementType::Int32), fit.input()));
}

ValueId addSelect(Fitting& fit, ValueId condition, ValueId first, ValueId second) {
  return fit.emit({OpType::Select}, {fit.plain(condition), fit.plain(first), fit.plain(second)});
}

// Adding and taking away a large number rounds to its last place, with ties to even.
ValueId roundedBy(Fitting& fit, ValueId x, double large) {
  const ValueId shift = fit.scalar(large);
  return fit.binary(Binary::SUB, fit.binary(Binary::ADD, x, shift), shift);
}

// MNN's own sends ties away from zero.
Outcome fitRound(Fitting& fit) {
  const ValueId x = fit.plain(fit.input());
  const ValueId size = fit.unary(Unary::ABS, x);
  const ValueId rounded =
      fit.binary(Binary::MUL, roundedBy(fit, size, 0x1p23), fit.unary(Unary::SIGN, x));
  return fit.become(
      addSelect(fit, fit.binary(Binary::GREATER, size, fit.scalar(0x1p23)), x, rounded));
}

// MNN has no float16 tensors. Splitting off 13 bits rounds a normal number as float16 does.
ValueId roundedToHalf(Fitting& fit, ValueId x) {
  const ValueId size = fit.unary(Unary::ABS, x);
  const ValueId large = fit.binary(Binary::MUL, x, fit.scalar(0x1p13 + 1));
  const ValueId normal = fit.binary(Binary::SUB, large, fit.binary(Binary::SUB, large, x));
  const ValueId finite = addSelect(fit, fit.binary(Binary::GREATER, size, fit.scalar(0x1p-14)),
                                   normal, roundedBy(fit, x, 0.75));
  const ValueId infinite =
      fit.binary(Binary::MUL, x, fit.scalar(std::numeric_limits<double>::infinity()));
  return addSelect(fit, fit.binary(Binary::GREATER_EQUAL, size, fit.scalar(65520)), infinite,
                   finite);
}

Outcome fitCast(Fitting& fit) {
  const ElementType to = fit.type(fit.node.output()).element;
  const ValueId x = fit.plain(fit.input());
  if (to == ElementType::Bool)
    return fit.become(fit.binary(Binary::SUB, fit.scalar(1, ElementType::Int32),
                                 fit.binary(Binary::EQUAL, x, fit.number(0, x))));
  if (to == ElementType::Int16 || to == ElementType::UInt16 || to == ElementType::BFloat16)
    return decline("MNN has no {}.", nameOf(to));
  ValueId result = x;
  if (const ElementType from = fit.type(x).realElement(); from != storedElementOf(to)) {
    result = fit.emit(
        Operator::of(OpType::Cast,
                     schema::CastParamT{{}, dataTypeOf(from), dataTypeOf(storedElementOf(to))}),
        {x});
  }
  return fit.become(to == ElementType::Float16 ? roundedToHalf(fit, result) : result);
}

Outcome fitClamp(Fitting& fit) {
  const auto [low, high] = TRY(clampRangeOf(fit.graph(), fit.node));
  const ValueId x = fit.input();
  if (!isFloat(fit.type(x).realElement())) return decline("MNN clamps only floats.");
  const Operator relu = Operator::of(OpType::ReLU, schema::ReluT{});
  if (low == 0 && std::isinf(high))
    return fit.become(fit.type(x).quant == fit.type(fit.node.output()).quant ? fit.move(relu, {x})
                                                                             : fit.emit(relu, {x}));
  return fit.become(fit.emit(Operator::of(OpType::ReLU6, schema::Relu6T{{}, low, high}), {x}));
}

Outcome fitLeakyRelu(Fitting& fit) {
  return fit.become(
      fit.emit(Operator::of(OpType::ReLU, schema::ReluT{{}, fit.onnx().getFloat("alpha", 0.01F)}),
               {fit.input()}));
}

// max(x, 0) + factor * f(min(x, 0))
template <class Function>
Outcome fitBelowZero(Fitting& fit, ValueId factor, const Function& function) {
  const ValueId x = fit.input();
  const ValueId below =
      fit.binary(Binary::MUL, function(fit.binary(Binary::MINIMUM, x, fit.scalar(0))), factor);
  return fit.become(fit.binary(Binary::ADD, fit.binary(Binary::MAXIMUM, x, fit.scalar(0)), below));
}

Outcome fitElu(Fitting& fit) {
  return fitBelowZero(fit, fit.scalar(fit.onnx().getFloat("alpha", 1)),
                      [&](ValueId x) { return fit.unary(Unary::EXPM1, x); });
}

Outcome fitPrelu(Fitting& fit) {
  const ValueId slopes = fit.input(1);
  const Shape& shape = fit.outputShape();
  if (shape.size() != 4 || !fit.value(slopes).constant ||
      paddedToRank(fit.shape(slopes), 4) != Shape{1, shape[1], 1, 1})
    return fitBelowZero(fit, slopes, std::identity());
  const schema::PReluT table{{}, static_cast<int32_t>(shape[1])};
  return fit.become(fit.emit(Operator::of(OpType::PReLU, table),
                             {fit.packed(fit.input()), fit.reshape(slopes, {shape[1]})}));
}

ValueId addReduction(Fitting& fit, schema::Reduction function, ValueId x, const Ints& axes,
                     bool keepsDims) {
  return fit.emit(Operator::of(OpType::Reduction,
                               schema::ReductionParamT{{}, function, narrowed(axes), 0, keepsDims}),
                  {fit.plain(x)});
}

Outcome fitReduce(Fitting& fit) {
  using enum schema::Reduction;
  const schema::Reduction function = functionFor(onnxReductions(), fit.onnx().type);
  const Ints axes = TRY(reducedAxesOf(fit.graph(), fit.node));
  const ValueId x = fit.input();
  if (axes.empty()) return fit.become(x);
  if (axes != Ints{2, 3} || fit.formatOf(x) != Format::NC4HW4 ||
      (function != MEAN && function != MAXIMUM)) {
    return fit.become(addReduction(fit, function, x, axes, fit.onnx().getInt("keepdims", 1) != 0));
  }
  const schema::PoolT table{
      .isGlobal = true,
      .kernelX = 1,
      .kernelY = 1,
      .strideX = 1,
      .strideY = 1,
      .type = function == MEAN ? schema::PoolType::AVEPOOL : schema::PoolType::MAXPOOL};
  const ValueId pooled = fit.emit(Operator::of(OpType::Pooling, table), {x});
  return fit.become(fit.outputShape().size() == 4 ? pooled
                                                  : fit.reshape(pooled, fit.outputShape()));
}

Outcome fitSoftmax(Fitting& fit) {
  const int64_t axis = TRY(axisOf(fit.graph(), fit.node, -1));
  const ValueId x = fit.plain(fit.input());
  if (fit.onnx().type == "Softmax")
    return fit.become(fit.emit(
        Operator::of(OpType::Softmax, schema::AxisT{{}, static_cast<int32_t>(axis)}), {x}));
  const ValueId shifted =
      fit.binary(Binary::SUB, x, addReduction(fit, schema::Reduction::MAXIMUM, x, {axis}, true));
  const ValueId sum =
      addReduction(fit, schema::Reduction::SUM, fit.unary(Unary::EXP, shifted), {axis}, true);
  return fit.become(fit.binary(Binary::SUB, shifted, fit.unary(Unary::LOG, sum)));
}

ValueId asFloat(Fitting& fit, ValueId x) {
  const ElementType element = fit.type(x).realElement();
  return isFloat(element)
             ? x
             : fit.emit(Operator::of(OpType::Cast,
                                     schema::CastParamT{
                                         {}, dataTypeOf(element), schema::DataType::DT_FLOAT}),
                        {x});
}

Outcome fitArgExtreme(Fitting& fit) {
  const schema::ArgMaxT table{.topK = 1,
                              .axis = static_cast<int32_t>(TRY(axisOf(fit.graph(), fit.node, 0)))};
  const ValueId indices =
      fit.emit(Operator::of(fit.onnx().type == "ArgMax" ? OpType::ArgMax : OpType::ArgMin, table),
               {asFloat(fit, fit.plain(fit.input()))});
  return fit.become(fit.reshape(indices, fit.outputShape()));
}

Outcome fitTopK(Fitting& fit) {
  return fit.become(fit.emitMany({OpType::TopKV2}, {fit.plain(fit.input()), fit.input(1)}, 2));
}

}  // namespace

Routes arithmeticRoutes() {
  using enum OpType;
  Routes routes{{"onnx.And", {BinaryOp, fitBinary}},
                {"onnx.Or", {BinaryOp, fitBinary}},
                {"onnx.Not", {BinaryOp, fitNot}},
                {"onnx.Mod", {BinaryOp, fitMod}},
                {"onnx.Where",
                 {Select,
                  [](Fitting& fit) {
                    return fit.become(addSelect(fit, fit.input(0), fit.input(1), fit.input(2)));
                  }}},
                {"onnx.Round", {UnaryOp, fitRound}},
                {"onnx.Cast", {Cast, fitCast}},
                {"onnx.Relu", {ReLU, fitClamp}},
                {"onnx.Clip", {ReLU6, fitClamp}},
                {"onnx.LeakyRelu", {ReLU, fitLeakyRelu}},
                {"onnx.Elu", {UnaryOp, fitElu}},
                {"onnx.PRelu", {PReLU, fitPrelu}},
                {"onnx.Softmax", {Softmax, fitSoftmax}},
                {"onnx.LogSoftmax", {Softmax, fitSoftmax}},
                {"onnx.ArgMax", {ArgMax, fitArgExtreme}},
                {"onnx.ArgMin", {ArgMin, fitArgExtreme}},
                {"onnx.TopK", {TopKV2, fitTopK}}};
  for (const auto& [function, type] : onnxUnaries()) routes["onnx." + type] = {UnaryOp, fitUnary};
  for (const auto& [function, type] : onnxBinaries())
    routes["onnx." + type] = {BinaryOp, fitBinary};
  for (const auto& [function, type] : onnxReductions())
    routes["onnx." + type] = {Reduction, fitReduce};
  return routes;
}

}  // namespace lowerdeck::mnn
