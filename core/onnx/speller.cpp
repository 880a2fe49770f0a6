#include "core/onnx/speller.h"

#include "core/onnx/unsigned_codes.h"
#include "core/ops/onnx/formulas.h"
#include "core/ops/onnx/onnx_op.h"
#include "core/tensor/blocks.h"
#include "core/tensor/quantize.h"

namespace lowerdeck {

Result<ValueIds> Speller::spell() {
  try {
    if (multipliesSignedCodes(graph_, node_)) return addOnUnsignedCodes(*this, node_);
    ValueIds inputs = node_.inputs;
    for (size_t i = 0; i < inputs.size(); ++i) {
      if (inputs[i] == ValueId::None || !type(inputs[i]).quant) continue;
      inputs[i] =
          addRealValues(isSignedFactor(graph_, node_, i) ? asUnsigned(inputs[i]) : inputs[i]);
    }
    const bool onlyConverts =
        node_.is(OpKind::Quantize) || (node_.is(OpKind::Dequantize) && inputs != node_.inputs);
    ValueIds outputs =
        onlyConverts ? inputs : addMany(node_.op, inputs, static_cast<int>(node_.outputs.size()));
    for (size_t i = 0; i < outputs.size(); ++i) {
      if (node_.outputs[i] == ValueId::None) continue;
      if (const TensorType& stored = type(node_.outputs[i]); stored.quant) {
        outputs[i] = addConversion("QuantizeLinear", outputs[i], stored);
      } else if (graph_.findValue(outputs[i]) || value(outputs[i]).constant) {
        outputs[i] = addOnnx(*this, "Identity", {outputs[i]});
      }
    }
    return outputs;
  } catch (const OperandError& error) {
    return fail("{}", error.what());
  }
}

ValueIds Speller::addMany(const Op& op, const ValueIds& inputs, int outputCount) {
  const auto* plain = op.as<OnnxOp>();
  if (plain && isToRun_ && isRandom(*plain))
    return {spellRepeatableNoise(*this, *plain, inputs, node_.position)};
  if (plain && !isOutdated(*plain)) return Builder::addMany(op, inputs, outputCount);
  Result<ValueIds> outputs = op.spell(*this, inputs, outputCount);
  if (!outputs) throw OperandError(outputs.error().message);
  return *outputs;
}

ValueId Speller::asUnsigned(ValueId int8Codes) {
  const Value stored = value(int8Codes);
  QuantParams quant = *stored.type.quant;
  for (int64_t& zeroPoint : quant.zeroPoints) zeroPoint += 128;
  const ValueId codes = constant(unsignedCodesOf(stored.constant));
  setName(codes, stored.name);
  setQuantization(codes, ElementType::UInt8, std::move(quant));
  return codes;
}

ValueId Speller::addRealValues(ValueId codes) {
  const Value stored = value(codes);
  // DequantizeLinear stops at 32 bits.
  if (stored.type.element == ElementType::Int64 && stored.constant) {
    const ValueId real = constant(dequantize(stored.constant.load(), *stored.type.quant));
    setName(real, stored.name);
    return real;
  }
  if (stored.type.quant->inBlocks()) {
    const BlockArithmetic blocks = blockArithmeticOf(stored.type);
    const ValueId whole = constant(stored.constant.reshaped(blocks.shape));
    setName(whole, stored.name);
    setQuantization(whole, stored.type.element, {{1}, {0}});
    ValueId real = addOnnx(*this, "Mul", {addRealValues(whole), constant(blocks.factors, "scale")});
    if (blocks.terms) real = addOnnx(*this, "Add", {real, constant(*blocks.terms, "offset")});
    return addReshape(*this, real, stored.type.shape);
  }
  // libonnx must see the codes, where inference would see the real numbers.
  values_.try_emplace(codes, stored).first->second.type.quant.reset();
  const ValueId real = addConversion("DequantizeLinear", codes, stored.type);
  if (graph_.findValue(codes)) values_.erase(codes);
  return real;
}

ValueId Speller::addConversion(const std::string& type, ValueId input,
                               const TensorType& quantized) {
  const QuantParams& quant = *quantized.quant;
  const Shape shape = quant.perChannel() ? Shape{std::ssize(quant.scales)} : Shape{};
  const Tensor zeroPoints = cast(Tensor::of(shape, quant.zeroPoints), quantized.element);
  std::vector<Attribute> attributes;
  if (quant.perChannel()) attributes.push_back({"axis", quant.axis});
  return addOnnx(*this, type,
                 {input, constant(Tensor::of(shape, quant.scales), "scale"),
                  constant(zeroPoints, "zero_point")},
                 attributes);
}

}  // namespace lowerdeck
