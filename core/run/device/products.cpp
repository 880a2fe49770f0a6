#include "core/kernels/reference/convolution.h"
#include "core/kernels/reference/matrix_product.h"
#include "core/ops/tfl/batch_matmul.h"
#include "core/ops/tfl/conv_2d.h"
#include "core/ops/tfl/depthwise_conv_2d.h"
#include "core/ops/tfl/fully_connected.h"
#include "core/ops/tfl/transpose_conv.h"
#include "core/run/device/filters.h"
#include "core/run/device/registry.h"
#include "core/tensor/movement.h"

namespace lowerdeck::device {
namespace {

using IntegerConvolution = void (*)(const kernels::Geometry&, kernels::Codes, kernels::Codes,
                                    const kernels::IntegerProduct&, kernels::MutableCodes);
using FloatConvolution = void (*)(const kernels::Geometry&, std::span<const float>,
                                  std::span<const float>, const kernels::FloatProduct&,
                                  std::span<float>);

template <class T>
std::span<const T> optionalData(Inputs inputs, size_t index) {
  if (index >= inputs.size() || inputs[index].bytes().empty()) return {};
  return inputs[index].data<T>();
}

Result<void> checkElement(const Site& site, ValueId id, ElementType expected) {
  const Value& value = site.graph.value(id);
  if (value.type.element != expected) {
    return fail("'{}' is {}; Lowerdeck has this kernel only for {} there.", value.name,
                nameOf(value.type.element), nameOf(expected));
  }
  if (elementCount(value.type.shape) == 0) return fail("'{}' has no elements.", value.name);
  return {};
}

Result<void> checkBias(const Site& site, size_t input, ElementType expected) {
  if (!site.node.hasInput(input)) return {};
  TRY(checkElement(site, site.node.input(input), expected));
  const int64_t count = elementCount(site.shape(input));
  const int64_t channels = site.outputShape().back();
  if (count != channels) return fail("The bias has {} values for {} channels.", count, channels);
  return {};
}

Result<void> checkFilters(const Site& site, const FilterLayout& layout) {
  const Value& filters = site.graph.value(site.node.input(FilterLayout::kFilters));
  TRY(checkElement(site, filters.id, ElementType::Int8));
  if (!filters.type.quant) return fail("'{}' has no scale.", filters.name);
  TRY(checkQuantParams(filters.type).context("'{}'", filters.name));
  const QuantParams& quant = *filters.type.quant;
  if (quant.perChannel() && quant.axis != layout.axis) {
    return fail("'{}' has its scales on axis {}; expected axis {}.", filters.name, quant.axis,
                layout.axis);
  }
  if (site.builtin == tfl::Builtin::FullyConnected && !quant.perChannel()) return {};
  for (const int64_t zeroPoint : quant.zeroPoints) {
    if (zeroPoint != 0) return fail("'{}' has zero point {}; expected 0.", filters.name, zeroPoint);
  }
  return {};
}

// An int8 convolution or dense layer.
struct FilterLayer {
  FilterLayout layout;
  int32_t inputZeroPoint = 0;
  std::vector<kernels::Multiplier> multipliers;
  kernels::OutputStage stage;

  kernels::Codes data(Inputs inputs) const { return inputs[layout.data].data<int8_t>(); }
  static kernels::Codes filters(Inputs inputs) {
    return inputs[FilterLayout::kFilters].data<int8_t>();
  }
  kernels::IntegerProduct product(Inputs inputs) const {
    return {inputZeroPoint, optionalData<int32_t>(inputs, layout.bias), multipliers, stage};
  }
};

Result<FilterLayer> filterLayerOf(const Site& site, Activation activation) {
  const FilterLayout layout = *filterLayoutOf(site.node.op);
  const kernels::Coding input = TRY(site.coding(layout.data));
  FilterLayer layer{layout, input.zeroPoint, {}, TRY(site.outputStage(activation))};
  TRY(checkFilters(site, layout));
  TRY(checkBias(site, layout.bias, ElementType::Int32));
  const TensorType& filters = site.type(FilterLayout::kFilters);
  for (int64_t c = 0; c < filters.shape[layout.axis]; ++c) {
    layer.multipliers.push_back(
        filterMultiplier(site.builtin, input.scale, *filters.quant, c, layer.stage.coding.scale));
  }
  return layer;
}

Result<Kernel> integerConvolution(const Site& site, const kernels::Geometry& geometry,
                                  Activation activation, IntegerConvolution convolve) {
  const FilterLayer layer = TRY(filterLayerOf(site, activation));
  return site.givingCodes([=](Inputs inputs, kernels::MutableCodes output) {
    convolve(geometry, layer.data(inputs), FilterLayer::filters(inputs), layer.product(inputs),
             output);
  });
}

Result<Kernel> floatConvolution(const Site& site, const kernels::Geometry& geometry,
                                Activation activation, FloatConvolution convolve) {
  for (const ValueId id : {site.node.input(0), site.node.input(1), site.node.output()}) {
    TRY(checkElement(site, id, ElementType::Float32));
  }
  TRY(checkBias(site, 2, ElementType::Float32));
  return Kernel([=, shape = site.outputShape()](Inputs inputs) {
    Tensor output(ElementType::Float32, shape);
    convolve(geometry, inputs[0].data<float>(), inputs[1].data<float>(),
             {optionalData<float>(inputs, 2), boundsOf(activation)}, output.mutableData<float>());
    return output;
  });
}

template <class Conv>
Result<Kernel> convolution(const Site& site, IntegerConvolution onCodes,
                           FloatConvolution onFloats) {
  const auto& conv = site.op<Conv>();
  const kernels::Geometry geometry =
      geometryOf(conv.window(site.shape(0), site.shape(1)), site.shape(0), site.outputShape());
  if (site.type(0).quant) return integerConvolution(site, geometry, conv.activation, onCodes);
  return floatConvolution(site, geometry, conv.activation, onFloats);
}

// The operand with the output's leading axes, and its last two swapped if asked.
Tensor matricesOf(const Tensor& operand, bool swap, const Shape& output) {
  Permutation swapped = identityPermutation(operand.rank());
  std::swap(swapped.rbegin()[0], swapped.rbegin()[1]);
  const Tensor matrices = swap ? transpose(operand, swapped) : operand;
  Shape shape = output;
  std::copy_n(matrices.shape().rbegin(), 2, shape.rbegin());
  return broadcastTo(matrices, shape);
}

}  // namespace

Result<Kernel> prepareConv(const Site& site) {
  return convolution<tfl::Conv2D>(site, kernels::reference::convolve, kernels::reference::convolve);
}

Result<Kernel> prepareDepthwiseConv(const Site& site) {
  return convolution<tfl::DepthwiseConv2D>(site, kernels::reference::convolveDepthwise,
                                           kernels::reference::convolveDepthwise);
}

Result<Kernel> prepareTransposeConv(const Site& site) {
  const auto& conv = site.op<tfl::TransposeConv>();
  const Window window = conv.window(site.shape(2), site.shape(1), site.outputShape());
  return integerConvolution(site, geometryOf(window, site.shape(2), site.outputShape()),
                            conv.activation, kernels::reference::convolveTransposed);
}

Result<Kernel> prepareFullyConnected(const Site& site) {
  const FilterLayer layer = TRY(filterLayerOf(site, site.op<tfl::FullyConnected>().activation));
  const auto zeroPoint = static_cast<int32_t>(site.type(1).quant->zeroPoint());
  return site.givingCodes([=](Inputs inputs, kernels::MutableCodes output) {
    kernels::reference::multiplyMatrices(layer.data(inputs), FilterLayer::filters(inputs),
                                         zeroPoint, layer.product(inputs), output);
  });
}

Result<Kernel> prepareBatchMatMul(const Site& site) {
  const auto op = site.op<tfl::BatchMatMul>();
  const kernels::Coding left = TRY(site.coding(0));
  const kernels::Coding right = TRY(site.coding(1));
  const kernels::OutputStage stage = TRY(site.outputStage());
  const Shape shape = site.outputShape();
  const int64_t rows = shape.rbegin()[1];
  const int64_t columns = shape.back();
  const std::vector multipliers(
      columns, kernels::matrixMultiplier(left.scale, right.scale, stage.coding.scale));

  return site.givingCodes([=](Inputs inputs, kernels::MutableCodes output) {
    const Tensor a = matricesOf(inputs[0], op.adjointX, shape);
    const Tensor b = matricesOf(inputs[1], !op.adjointY, shape);
    const int64_t depth = a.shape().back();
    for (int64_t i = 0; i < std::ssize(output) / (rows * columns); ++i) {
      kernels::reference::multiplyMatrices(
          a.data<int8_t>().subspan(i * rows * depth, rows * depth),
          b.data<int8_t>().subspan(i * columns * depth, columns * depth), right.zeroPoint,
          {left.zeroPoint, {}, multipliers, stage},
          output.subspan(i * rows * columns, rows * columns));
    }
  });
}

}  // namespace lowerdeck::device
