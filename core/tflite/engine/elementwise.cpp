#include <array>
#include <cmath>
#include <map>

#include "core/kernels/fast/arithmetic.h"
#include "core/kernels/fast/recoding.h"
#include "core/kernels/fast/softmax.h"
#include "core/kernels/reference/activations.h"
#include "core/kernels/reference/arithmetic.h"
#include "core/kernels/reference/softmax.h"
#include "core/kernels/storage.h"
#include "core/tensor/movement.h"
#include "core/tensor/quantize.h"
#include "core/tflite/engine/registry.h"
#include "core/tflite/ops/binary.h"
#include "core/tflite/ops/leaky_relu.h"
#include "core/tflite/ops/softmax.h"

namespace lowerdeck::device {
namespace {

namespace fast = kernels::fast;
namespace reference = kernels::reference;
using tfl::Builtin;

Result<void> checkFixedOutput(const Site& site, kernels::Coding fixed) {
  const Value& value = site.graph.value(site.node.output());
  const kernels::Coding output = TRY(codingOf(value));
  TRY(checkElement(value, {fixed.type}));
  // Some converters write a scale that is only near the fixed one, and the device accepts it.
  if (std::abs(output.scale / fixed.scale - 1) < 0.01F && output.zeroPoint == fixed.zeroPoint) {
    return {};
  }
  return fail("The output has scale {} and zero point {}; expected {} and {}.", output.scale,
              output.zeroPoint, fixed.scale, fixed.zeroPoint);
}

Result<void> checkOutputScale(float scale, float limit) {
  if (scale > limit) return {};
  return fail("The output has scale {}; the kernel needs more than {}.", scale, limit);
}

Result<reference::CodeTable> activationTableOf(const Site& site) {
  const kernels::Coding input = TRY(site.coding(0));
  const kernels::OutputStage stage = TRY(site.outputStage());
  switch (site.builtin) {
    case Builtin::RELU:
      return reference::reluTable(input, stage);
    case Builtin::RELU6:
      return reference::relu6Table(input, stage.coding, site.rounding);
    case Builtin::LEAKY_RELU:
      return reference::leakyReluTable(input, site.op<tfl::LeakyRelu>().alpha, stage);
    case Builtin::HARD_SWISH:
      TRY(checkOutputScale(stage.coding.scale,
                           std::ldexp(input.scale, -reference::kHardSwishBits)));
      return reference::hardSwishTable(input, stage.coding);
    case Builtin::EXP:
      return reference::expTable(input, stage.coding);
    case Builtin::LOG:
      return reference::logTable(input, stage.coding);
    case Builtin::RSQRT:
      return reference::rsqrtTable(input, stage);
    case Builtin::LOGISTIC:
      TRY(checkFixedOutput(site, reference::probabilityCodingOf(input.type)));
      return reference::logisticTable(input, site.rounding);
    default:
      CHECK(site.builtin == Builtin::TANH);
      TRY(checkFixedOutput(site, reference::tanhCodingOf(input.type)));
      return reference::tanhTable(input, site.rounding);
  }
}

Result<Kernel> prepareRequantize(const Site& site) {
  const kernels::Coding input = TRY(codingOf(site.graph.value(site.node.input(0))));
  const kernels::OutputStage stage(TRY(codingOf(site.graph.value(site.node.output()))),
                                   site.rounding);
  Kernel kernel = site.givingCodes([=](Inputs inputs, kernels::MutableCodes output) {
    reference::requantize(kernels::widened(inputs[0]), input, stage, output);
  });
  if (sizeOf(input.type) <= 2 && sizeOf(stage.coding.type) <= 2) {
    kernel.fast = fast::requantizer(input, stage, site.outputSize());
  }
  return kernel;
}

// With a constant of one element, an operator is a table.
fast::Kernel binaryTableOf(const Site& site, reference::BinaryKernel kernel,
                           const std::array<kernels::Coding, 2>& codings,
                           const kernels::OutputStage& stage) {
  for (const size_t fixed : {1, 0}) {
    const Constant constant = site.graph.constant(site.node.input(fixed));
    if (!constant || constant.size() != 1 || codings[1 - fixed].type != stage.coding.type) continue;
    const auto combine = [&](kernels::Codes codes, kernels::MutableCodes results) {
      const std::vector<int32_t> copies(codes.size(), kernels::widened(constant.load())[0]);
      kernel({fixed == 0 ? copies : codes, codings[0]}, {fixed == 1 ? copies : codes, codings[1]},
             stage, results);
    };
    const ElementType type = stage.coding.type;
    fast::Kernel table = fast::lookUp(fast::tableOf(type, combine), site.outputSize());
    table.operands = {1 - fixed};
    return table;
  }
  return {};
}

// The fast kernel that `make` makes, if the value has one scale and 8 or 16 bits.
fast::Kernel converterOf(const Site& site, ValueId coded,
                         fast::Kernel (*make)(kernels::Coding, int64_t)) {
  const Result<kernels::Coding> coding = codingOf(site.graph.value(coded));
  return coding && sizeOf(coding->type) <= 2 ? make(*coding, site.outputSize()) : fast::Kernel();
}

Result<Kernel> prepareBinary(const Site& site) {
  static const std::map<Builtin, reference::BinaryKernel> binaryKernels = {
      {Builtin::ADD, reference::add},
      {Builtin::SUB, reference::subtract},
      {Builtin::MUL, reference::multiply},
      {Builtin::SQUARED_DIFFERENCE, reference::squaredDifference},
      {Builtin::MAXIMUM, reference::maximum},
      {Builtin::MINIMUM, reference::minimum},
      {Builtin::PRELU, reference::prelu},
  };
  const reference::BinaryKernel kernel = binaryKernels.at(site.builtin);
  const kernels::Coding first = TRY(site.coding(0));
  // The slopes of an int16 PRELU are int8.
  const bool hasNarrowSlopes = site.builtin == Builtin::PRELU && first.type == ElementType::Int16 &&
                               site.type(1).element == ElementType::Int8;
  const kernels::Coding second =
      TRY(hasNarrowSlopes ? codingOf(site.graph.value(site.node.input(1))) : site.coding(1));
  const kernels::OutputStage stage = TRY(site.outputStage(site.op<tfl::Binary>().activation));
  if (site.builtin == Builtin::ADD || site.builtin == Builtin::SUB) {
    const float larger = std::max(first.scale, second.scale);
    TRY(checkOutputScale(stage.coding.scale,
                         std::ldexp(larger, 1 - reference::addBitsOf(first.type))));
  }
  fast::Kernel twin = fast::binary(kernel, {site.shape(0), first}, {site.shape(1), second}, stage,
                                   site.outputShape());
  // A table of int16 is slower than arithmetic.
  if (!twin || sizeOf(first.type) == 1) {
    if (fast::Kernel table = binaryTableOf(site, kernel, {first, second}, stage))
      twin = std::move(table);
  }
  return site.givingCodes(
      [=, shape = site.outputShape()](Inputs inputs, kernels::MutableCodes output) {
        const Tensor a = broadcastTo(inputs[0], shape);
        const Tensor b = broadcastTo(inputs[1], shape);
        kernel({kernels::widened(a), first}, {kernels::widened(b), second}, stage, output);
      },
      std::move(twin));
}

Result<Kernel> prepareActivation(const Site& site) {
  const reference::CodeTable table = TRY(activationTableOf(site));
  return site.givingCodes(
      [=](Inputs inputs, kernels::MutableCodes output) {
        reference::lookUp(table, kernels::widened(inputs[0]), output);
      },
      fast::lookUp(table, site.outputSize()));
}

Result<Kernel> prepareSoftmax(const Site& site) {
  const kernels::Coding input = TRY(site.coding(0));
  const ElementType to = site.outputType().element;
  const bool widens = input.type != to && to == ElementType::Int16;
  TRY(checkFixedOutput(site, widens ? kernels::Coding{0x1p-16F, -32768, to}
                                    : reference::probabilityCodingOf(input.type)));
  const float beta = site.op<tfl::Softmax>().beta;
  if (!(beta > 0)) return fail("Beta is {}; expected a positive number.", beta);
  const int64_t classes = paddedToRank(site.shape(0), 1).back();
  return site.givingCodes(
      [=, rounding = site.rounding](Inputs inputs, kernels::MutableCodes output) {
        const std::vector<int32_t> codes = kernels::widened(inputs[0]);
        if (input.type == ElementType::Int16) {
          reference::softmax16(codes, classes, input.scale, beta, rounding, output);
        } else {
          reference::softmax(codes, classes, input.scale, beta, rounding, to, output);
        }
      },
      fast::softmax(input, beta, site.rounding, to, classes, site.outputSize()));
}

Result<Kernel> prepareQuantize(const Site& site) {
  if (site.type(0).element != ElementType::Float32) return prepareRequantize(site);
  const TensorType& output = site.outputType();
  if (!output.quant) return fail("The output has no scale.");
  TRY(checkQuantParams(output));
  return Kernel{[=](Inputs inputs) { return quantize(inputs[0], output.element, *output.quant); },
                converterOf(site, site.node.output(), fast::quantizer)};
}

Result<Kernel> prepareDequantize(const Site& site) {
  const TensorType& input = site.type(0);
  if (site.outputType().element != ElementType::Float32) {
    return fail("The output is {}; expected float32.", nameOf(site.outputType().element));
  }
  if (input.quant) TRY(checkQuantParams(input));
  return Kernel{[=](Inputs inputs) { return realValues(inputs[0], input); },
                converterOf(site, site.node.input(0), fast::dequantizer)};
}

}  // namespace

KernelEntries elementwiseKernels() {
  return {
      {tfl::Builtin::ADD, {prepareBinary}},
      {tfl::Builtin::SUB, {prepareBinary}},
      {tfl::Builtin::MUL, {prepareBinary}},
      {tfl::Builtin::SQUARED_DIFFERENCE, {.prepare = prepareBinary, .lacks = ElementType::UInt8}},
      {tfl::Builtin::MAXIMUM, {prepareBinary}},
      {tfl::Builtin::MINIMUM, {prepareBinary}},
      {tfl::Builtin::PRELU, {prepareBinary}},
      {tfl::Builtin::RELU, {prepareActivation}},
      {tfl::Builtin::RELU6, {prepareActivation}},
      {tfl::Builtin::LEAKY_RELU, {prepareActivation}},
      {tfl::Builtin::HARD_SWISH, {.prepare = prepareActivation, .lacks = ElementType::Int16}},
      {tfl::Builtin::EXP, {.prepare = prepareActivation, .lacks = ElementType::UInt8}},
      {tfl::Builtin::LOG, {.prepare = prepareActivation, .lacks = ElementType::UInt8}},
      {tfl::Builtin::RSQRT, {.prepare = prepareActivation, .lacks = ElementType::UInt8}},
      {tfl::Builtin::LOGISTIC, {prepareActivation}},
      {tfl::Builtin::TANH, {prepareActivation}},
      {tfl::Builtin::SOFTMAX, {prepareSoftmax}},
      {tfl::Builtin::QUANTIZE, {prepareQuantize, true}},
      {tfl::Builtin::DEQUANTIZE, {prepareDequantize, true}},
  };
}

}  // namespace lowerdeck::device
