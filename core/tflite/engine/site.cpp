#include "core/tflite/engine/site.h"

#include <fmt/format.h>

#include <cmath>

#include "core/kernels/storage.h"
#include "core/tflite/ops/opaque.h"

namespace lowerdeck::device {
namespace {

// The kernels trust shapes, and a file can say anything.
Result<void> checkNodeShapes(const Graph& graph, const Node& node) {
  for (const ValueIds& ids : {node.reads(), node.outputs}) {
    for (const ValueId id : ids) {
      const Value& value = graph.value(id);
      if (!value.type.hasStaticShape()) return fail("The shape of '{}' is not fixed.", value.name);
    }
  }
  const Types expected = TRY(node.op.infer(graph.operands(node), std::ssize(node.outputs)));
  if (expected.size() != node.outputs.size()) {
    return fail("It has {} outputs; expected {}.", node.outputs.size(), expected.size());
  }
  for (size_t i = 0; i < expected.size(); ++i) {
    const Value& output = graph.value(node.output(i));
    if (output.type.shape == expected[i].shape) continue;
    return fail("'{}' has shape {}; expected {}.", output.name, shapeText(output.type.shape),
                shapeText(expected[i].shape));
  }
  return {};
}

Result<kernels::Coding> codingLikeData(const Site& site, ValueId id) {
  const Value& value = site.graph.value(id);
  const kernels::Coding coding = TRY(codingOf(value));
  TRY(checkElement(value, {site.dataType().element}));
  if (coding.type == ElementType::Int16 && coding.zeroPoint != 0) {
    return fail("'{}' is int16 with zero point {}; expected 0.", value.name, coding.zeroPoint);
  }
  return coding;
}

bool hasCmsisKernel(const Graph& graph, const Node& node, tfl::Builtin builtin) {
  using enum tfl::Builtin;
  const TensorType& output = graph.type(node.output());
  if (builtin == ADD || builtin == MUL) {  // Those that broadcast use the reference kernels.
    return std::ranges::all_of(node.inputs, [&](ValueId id) {
      return elementCount(graph.shape(id)) == elementCount(output.shape);
    });
  }
  if (builtin == TRANSPOSE_CONV) return output.element == ElementType::Int8;
  return tfl::isOneOf(node, {CONV_2D, DEPTHWISE_CONV_2D, FULLY_CONNECTED, BATCH_MATMUL, SOFTMAX,
                             UNIDIRECTIONAL_SEQUENCE_LSTM});
}

}  // namespace

Result<Site> siteOf(const Graph& graph, const Node& node, Rounding rounding) {
  if (const auto* opaque = node.as<tfl::Opaque>()) return fail("It cannot run. {}", opaque->reason);
  const std::optional<tfl::Builtin> builtin = tfl::builtinOf(node.op);
  if (!builtin) return fail("It is not a TFLite operator; lower the model first.");
  TRY(checkNodeShapes(graph, node));
  if (rounding == Rounding::CmsisSingle) {
    rounding = hasCmsisKernel(graph, node, *builtin) ? Rounding::Single : Rounding::Double;
  }
  return Site{graph, node, *builtin, rounding};
}

Result<void> checkFed(const std::string& name, const TensorType& type, const Tensor& tensor) {
  if (tensor.element() == type.element && tensor.shape() == type.shape) return {};
  return fail("'{}' was given {}; expected {}.", name, typeText({tensor.element(), tensor.shape()}),
              typeText(type));
}

Result<Tensor> inputOf(const Graph& graph, const Node& node, size_t index,
                       const std::function<Tensor(size_t)>& valueAt) {
  const Value& value = graph.value(node.input(index));
  Tensor input = value.constant ? value.constant.load() : valueAt(index);
  TRY(checkFed(value.name, value.type, input));
  return input;
}

Result<std::vector<Tensor>> inputsOf(const Graph& graph, const Node& node,
                                     const std::function<Tensor(size_t)>& valueAt) {
  std::vector<Tensor> inputs(node.inputs.size());
  for (size_t i = 0; i < inputs.size(); ++i) {
    if (node.hasInput(i)) inputs[i] = TRY(inputOf(graph, node, i, valueAt));
  }
  return inputs;
}

Result<void> checkElement(const Value& value, const std::vector<ElementType>& expected) {
  if (std::ranges::count(expected, value.type.element) == 0) {
    std::vector<std::string> names(expected.size());
    std::ranges::transform(expected, names.begin(), [](ElementType type) { return nameOf(type); });
    return fail("'{}' is {}; expected {}.", value.name, nameOf(value.type.element),
                fmt::join(names, " or "));
  }
  if (elementCount(value.type.shape) == 0) return fail("'{}' has no elements.", value.name);
  return {};
}

Result<kernels::Coding> codingOf(const Value& value) {
  using enum ElementType;
  const TensorType& type = value.type;
  if (!type.quant) {
    return fail("'{}' is {} without a scale; expected codes.", value.name, nameOf(type.element));
  }
  TRY(checkElement(value, {Int8, UInt8, Int16, Int32}));
  TRY(checkQuantParams(type).context("'{}'", value.name));
  if (type.quant->perChannel()) {
    return fail("'{}' has {} scales; expected 1.", value.name, type.quant->scales.size());
  }
  return kernels::Coding{type.quant->scale(), static_cast<int32_t>(type.quant->zeroPoint()),
                         type.element};
}

Result<kernels::Coding> Site::coding(size_t input) const {
  return codingLikeData(*this, node.input(input));
}

Result<kernels::Coding> Site::outputCoding() const {
  return codingLikeData(*this, node.output(output));
}

Result<kernels::OutputStage> Site::outputStage(Activation activation) const {
  return kernels::OutputStage(TRY(outputCoding()), rounding, boundsOf(activation));
}

Result<kernels::Coding> Site::sharedCoding() const {
  const kernels::Coding input = TRY(coding(0));
  const kernels::Coding result = TRY(outputCoding());
  // The tolerance is the device's.
  if (std::abs(input.scale - result.scale) > 1e-6F || input.zeroPoint != result.zeroPoint) {
    return fail(
        "The input has scale {} and zero point {}, the output {} and {}; expected the same.",
        input.scale, input.zeroPoint, result.scale, result.zeroPoint);
  }
  return result;
}

Result<Ints> Site::ints(size_t input) const {
  const Constant constant = graph.constant(node.input(input));
  if (!constant) return fail("Input {} is computed at run time; expected a constant.", input);
  return constant.load().toInts();
}

Kernel Site::givingCodes(std::function<void(Inputs, kernels::MutableCodes)> fill,
                         kernels::fast::Kernel twin) const {
  const auto plain = [fill = std::move(fill), type = outputType().element,
                      shape = outputShape()](Inputs inputs) {
    std::vector<int32_t> codes(elementCount(shape));
    fill(inputs, codes);
    return kernels::narrowed(codes, type, shape);
  };
  return {plain, std::move(twin)};
}

kernels::ImageSize imageSizeOf(const Shape& nhwc) {
  CHECK(nhwc.size() == 4);
  return {nhwc[0], nhwc[1], nhwc[2], nhwc[3]};
}

kernels::Geometry geometryOf(const Window& window, const Shape& input, const Shape& output) {
  const auto along = [&](size_t axis) {
    return kernels::Slide{window.kernel[axis], window.strides[axis], window.dilations[axis],
                          window.padsBefore[axis]};
  };
  return {imageSizeOf(input), imageSizeOf(output), along(0), along(1)};
}

}  // namespace lowerdeck::device
