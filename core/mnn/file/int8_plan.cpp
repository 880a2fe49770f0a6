#include "core/mnn/file/int8_plan.h"

#include <cmath>
#include <ranges>

namespace lowerdeck::mnn {

bool passesScaleOn(OpType type) {
  using enum OpType;
  return Operator{type}.isOneOf(
      {BroadcastTo,  Concat,  ConvertTensor, DepthToSpace, ExpandDims, Flatten,      Identity,
       Interp,       Pack,    Padding,       Permute,      Pooling,    Pooling3D,    ReLU,
       ReLU6,        Reshape, Reverse,       Slice,        SliceTf,    SpaceToDepth, Squeeze,
       StridedSlice, Tile,    Transpose,     Unpack,       Unsqueeze});
}

Result<TensorScales> scalesOf(
    const std::vector<std::unique_ptr<schema::TensorDescribeT>>& described,
    const std::vector<std::unique_ptr<schema::OpT>>& ops) {
  TensorScales scales;
  for (const auto& tensor : described) {
    const schema::TensorQuantInfoT* info = tensor->quantInfo.get();
    if (!info || info->scale == 0 || info->type == schema::DataType::DT_INT16) continue;
    const auto isCode = [](float number) { return number >= -128 && number <= 127; };
    if (!(info->scale > 0) || !std::isfinite(info->scale) || !isCode(info->zero) ||
        !isCode(info->min) || !isCode(info->max) || info->min > info->max) {
      return fail(
          "tensor {} has scale {}, zero point {} and codes from {} to {}, which int8 cannot be.",
          tensor->index, info->scale, info->zero, info->min, info->max);
    }
    QuantParams& quant = scales[tensor->index] = {{info->scale}, {std::lround(info->zero)}};
    const IntegerRange codes{std::lround(info->min), std::lround(info->max)};
    if (codes != rangeOf(ElementType::Int8)) quant.codes = codes;
  }
  const auto spreads = [&](const schema::OpT& op) {
    return passesScaleOn(op.type) && !op.inputIndexes.empty() && op.type != OpType::Concat &&
           op.type != OpType::Pack;
  };
  const auto spread = [&](int32_t from, int32_t to) {
    if (scales.contains(from)) scales.try_emplace(to, scales.at(from));
  };
  for (const auto& op : ops) {
    for (const int32_t output : spreads(*op) ? op->outputIndexes : std::vector<int32_t>())
      spread(op->inputIndexes[0], output);
  }
  for (const auto& op : ops | std::views::reverse) {
    if (spreads(*op) && op->outputIndexes.size() == 1)
      spread(op->outputIndexes[0], op->inputIndexes[0]);
  }
  return scales;
}

bool runsInInt8(const Operator& op, const std::vector<const QuantParams*>& inputs,
                const QuantParams& output) {
  using enum OpType;
  if (inputs.empty() || std::ranges::count(inputs, nullptr) > 0) return false;
  if (op.isOneOf({Convolution, ConvolutionDepthwise})) return inputs.size() == 1;
  if (op.isOneOf({BinaryOp, Scale, Softmax, LayerNorm, Interp, PReLU})) return true;
  if (op.type == UnaryOp) return !op.get<schema::UnaryOpT>().tableInt8.empty();
  if (op.type == ReLU6 || op.get<schema::ReluT>().slope != 0) return false;
  return passesScaleOn(op.type) && std::ranges::all_of(inputs, [&](const QuantParams* input) {
           return input->scales == output.scales && input->zeroPoints == output.zeroPoints;
         });
}

}  // namespace lowerdeck::mnn
