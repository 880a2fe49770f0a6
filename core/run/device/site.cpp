#include "core/run/device/site.h"

#include <cmath>

namespace lowerdeck::device {
namespace {

Result<kernels::Coding> codingOf(const Value& value) {
  const TensorType& type = value.type;
  if (type.element != ElementType::Int8 || !type.quant) {
    return fail("'{}' is {}{}; Lowerdeck has this kernel only for quantized int8.", value.name,
                type.quant ? "" : "unquantized ", nameOf(type.element));
  }
  TRY(checkQuantParams(type).context("'{}'", value.name));
  if (type.quant->perChannel()) {
    return fail("'{}' has {} scales; expected 1.", value.name, type.quant->scales.size());
  }
  if (elementCount(type.shape) == 0) return fail("'{}' has no elements.", value.name);
  return kernels::Coding{type.quant->scale(), static_cast<int32_t>(type.quant->zeroPoint())};
}

}  // namespace

Result<kernels::Coding> Site::coding(size_t input) const {
  return codingOf(graph.value(node.input(input)));
}

Result<kernels::Coding> Site::outputCoding() const { return codingOf(graph.value(node.output())); }

Result<kernels::OutputStage> Site::outputStage(Activation activation) const {
  return kernels::OutputStage(TRY(outputCoding()), rounding, boundsOf(activation));
}

Result<kernels::Coding> Site::sharedCoding() const {
  const kernels::Coding input = TRY(coding(0));
  const kernels::Coding output = TRY(outputCoding());
  // The tolerance is the device's.
  if (std::abs(input.scale - output.scale) > 1e-6F || input.zeroPoint != output.zeroPoint) {
    return fail(
        "The input has scale {} and zero point {}, the output {} and {}; expected the same.",
        input.scale, input.zeroPoint, output.scale, output.zeroPoint);
  }
  return output;
}

Result<Ints> Site::ints(size_t input) const {
  const Constant constant = graph.constant(node.input(input));
  if (!constant) return fail("Input {} is computed at run time; expected a constant.", input);
  return constant.load().toInts();
}

Kernel Site::givingCodes(std::function<void(Inputs, kernels::MutableCodes)> fill) const {
  return [fill = std::move(fill), shape = outputShape()](Inputs inputs) {
    Tensor output(ElementType::Int8, shape);
    fill(inputs, output.mutableData<int8_t>());
    return output;
  };
}

kernels::Bounds boundsOf(Activation activation) {
  switch (activation) {
    case Activation::Relu:
      return {.low = 0};
    case Activation::ReluN1To1:
      return {-1, 1};
    case Activation::Relu6:
      return {0, 6};
    case Activation::None:
      break;
  }
  return {};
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
