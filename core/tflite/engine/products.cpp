#include "core/kernels/fast/convolution.h"
#include "core/kernels/fast/hybrid.h"
#include "core/kernels/fast/matrix_products.h"
#include "core/kernels/storage.h"
#include "core/tensor/movement.h"
#include "core/tensor/real_constant.h"
#include "core/tflite/engine/arena.h"
#include "core/tflite/engine/layer.h"
#include "core/tflite/engine/registry.h"
#include "core/tflite/ops/batch_matmul.h"
#include "core/tflite/ops/fully_connected.h"

namespace lowerdeck::device {
namespace {

namespace reference = kernels::reference;

// Makes a layer's fast kernel from its weights and bias.
using Packer = std::function<kernels::fast::Kernel(Inputs)>;

// Constant weights are packed now. Others, such as float16 ones behind a DEQUANTIZE, are packed for
// each run.
Kernel withPacker(const Site& site, FilterLayout layout, Kernel kernel, const Packer& pack) {
  if (!site.wantsFast()) return kernel;
  const auto packed = [=](Inputs inputs) {
    kernels::fast::Kernel fast = pack(inputs);
    fast.operands = {layout.data};
    return fast;
  };
  std::vector<Tensor> constants(site.node.inputs.size());
  for (const size_t operand : {FilterLayout::kFilters, layout.bias}) {
    if (!site.node.hasInput(operand)) continue;
    const Value& value = site.graph.value(site.node.input(operand));
    if (value.constant) constants[operand] = value.constant.load();
    if (checkFed(value.name, value.type, constants[operand])) continue;
    return {[=, type = site.outputType()](Inputs inputs) -> Result<Tensor> {
      const kernels::fast::Kernel fast = packed(inputs);
      return fast ? runAlone(fast, inputs, type) : kernel.plain(inputs);
    }};
  }
  kernel.fast = packed(constants);
  return kernel;
}

Result<Kernel> prepareIntegerLayer(const Site& site) {
  const IntegerLayer layer = TRY(integerLayerOf(site));
  const auto plain = [=](Inputs inputs, kernels::MutableCodes output) {
    layer.run(inputs, output);
  };
  return withPacker(site, layer.layer.layout, site.givingCodes(plain), [=](Inputs inputs) {
    return kernels::fast::convolution(
        layer.layer.convolution, layer.input,
        kernels::centered(inputs[FilterLayout::kFilters], layer.filters), layer.biased(inputs));
  });
}

kernels::FloatProduct floatProductOf(const Layer& layer, Inputs inputs) {
  const size_t bias = layer.layout.bias;
  const bool hasBias = bias < inputs.size() && !inputs[bias].bytes().empty();
  return {hasBias ? inputs[bias].data<float>() : reference::Floats(), boundsOf(layer.activation)};
}

// A kernel that makes a float32 output and has `fill` compute it from float32 data and bias.
Result<Kernel> givingFloats(
    const Site& site, const Layer& layer,
    std::function<void(Inputs, kernels::FloatProduct, std::span<float>)> fill) {
  for (const ValueId id : {site.node.input(layer.layout.data), site.node.output()}) {
    TRY(checkElement(site.graph.value(id), {ElementType::Float32}));
  }
  TRY(checkBias(site, layer, {ElementType::Float32}));
  return Kernel{[=, fill = std::move(fill), shape = site.outputShape()](Inputs inputs) {
    Tensor output(ElementType::Float32, shape);
    fill(inputs, floatProductOf(layer, inputs), output.mutableData<float>());
    return output;
  }};
}

Result<Kernel> prepareFloatLayer(const Site& site, const Layer& layer) {
  TRY(checkElement(site.graph.value(site.node.input(FilterLayout::kFilters)),
                   {ElementType::Float32}));
  const auto plain = [=](Inputs inputs, kernels::FloatProduct product, std::span<float> output) {
    reference::convolve(layer.convolution, inputs[layer.layout.data].data<float>(),
                        inputs[FilterLayout::kFilters].data<float>(), product, output);
  };
  Kernel kernel = TRY(givingFloats(site, layer, plain));
  return withPacker(site, layer.layout, std::move(kernel), [=](Inputs inputs) {
    return kernels::fast::convolution(layer.convolution,
                                      inputs[FilterLayout::kFilters].data<float>(),
                                      floatProductOf(layer, inputs));
  });
}

// How LiteRT's kernel for the operator rounds its input and scales its sums.
reference::HybridProduct hybridProductOf(const Site& site, const Layer& layer,
                                         const QuantParams& filters) {
  reference::HybridProduct product{.asymmetric = true};
  const kernels::Geometry& geometry = layer.convolution.geometry;
  for (int64_t c = 0; c < geometry.output.channels; ++c) {
    product.weightScales.push_back(filters.scale(c));
  }
  if (const auto* dense = site.node.as<tfl::FullyConnected>()) {
    product.asymmetric = dense->asymmetricInputs;
  } else if (site.builtin == tfl::Builtin::CONV_2D) {
    const bool scalesDiffer = std::ranges::min(filters.scales) != std::ranges::max(filters.scales);
    const bool grouped = site.shape(FilterLayout::kFilters).back() != geometry.input.channels;
    product.asymmetric = product.scalesInTurn = scalesDiffer || grouped;
  }
  return product;
}

// Each row is rounded like that of any dynamic-range layer. The blocks' sums are added in float.
Result<Kernel> prepareBlockLayer(const Site& site, const Layer& layer) {
  const Value& codes = site.graph.value(site.node.input(FilterLayout::kFilters));
  if (!site.node.is(OpKind::Dense) || !codes.constant)
    return fail("Only a dense layer has constant weights in blocks.");
  return givingFloats(site, layer,
                      [=, weights = realConstant(codes.constant, codes.type)](
                          Inputs inputs, kernels::FloatProduct product, std::span<float> output) {
                        const Tensor real = weights.load();
                        const Tensor rows = Tensor::of(
                            inputs[0].shape(),
                            reference::roundedRows(inputs[0].data<float>(), real.shape()[1]));
                        reference::convolve(layer.convolution, rows.data<float>(),
                                            real.data<float>(), product, output);
                      });
}

Result<Kernel> prepareHybridLayer(const Site& site, const Layer& layer) {
  if (site.builtin == tfl::Builtin::TRANSPOSE_CONV) {
    return fail("Lowerdeck has no dynamic-range kernel for this operator.");
  }
  if (site.type(FilterLayout::kFilters).quant->inBlocks()) return prepareBlockLayer(site, layer);
  const QuantParams filters = TRY(filterScalesOf(site, layer));
  const reference::HybridProduct scaling = hybridProductOf(site, layer, filters);
  const auto finishing = [=](kernels::FloatProduct floats) {
    reference::HybridProduct product = scaling;
    product.floats = floats;
    return product;
  };
  const auto plain = [=](Inputs inputs, kernels::FloatProduct floats, std::span<float> output) {
    reference::convolveHybrid(layer.convolution, inputs[0].data<float>(),
                              kernels::centered(inputs[FilterLayout::kFilters], filters),
                              finishing(floats), output);
  };
  Kernel kernel = TRY(givingFloats(site, layer, plain));
  return withPacker(site, layer.layout, std::move(kernel), [=](Inputs inputs) {
    return kernels::fast::hybridConvolution(
        layer.convolution, kernels::centered(inputs[FilterLayout::kFilters], filters),
        finishing(floatProductOf(layer, inputs)));
  });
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

Result<Kernel> prepareLayer(const Site& site) {
  if (site.dataType().quant) return prepareIntegerLayer(site);
  const Layer layer = layerOf(site);
  return site.type(FilterLayout::kFilters).quant ? prepareHybridLayer(site, layer)
                                                 : prepareFloatLayer(site, layer);
}

Result<Kernel> prepareBatchMatMul(const Site& site) {
  const auto op = site.op<tfl::BatchMatMul>();
  const kernels::Coding left = TRY(site.coding(0));
  const kernels::Coding right = TRY(site.coding(1));
  const kernels::OutputStage stage = TRY(site.outputStage());
  const Shape& shape = site.outputShape();
  const int64_t rows = shape.rbegin()[1];
  const int64_t columns = shape.back();
  const kernels::IntegerProduct product{
      {},
      std::vector(columns, kernels::channelMultiplier(left.scale, right.scale, stage.coding.scale)),
      stage,
      left.type == ElementType::Int16 ? 64 : 32};
  TRY(checkMultipliers(product));
  const int64_t depth = site.shape(0).rbegin()[op.adjointX ? 1 : 0];
  reference::Convolution matrices = reference::matrixProduct(rows, depth, columns);
  matrices.wideFilters = right.type == ElementType::Int16;

  const auto plain = [=, leftQuant = *site.type(0).quant, rightQuant = *site.type(1).quant](
                         Inputs inputs, kernels::MutableCodes output) {
    const auto a = kernels::centered(matricesOf(inputs[0], op.adjointX, shape), leftQuant);
    const auto b = kernels::centered(matricesOf(inputs[1], !op.adjointY, shape), rightQuant);
    for (int64_t i = 0; i < std::ssize(output) / (rows * columns); ++i) {
      reference::convolve(matrices, std::span(a).subspan(i * rows * depth, rows * depth),
                          std::span(b).subspan(i * columns * depth, columns * depth), product,
                          output.subspan(i * rows * columns, rows * columns));
    }
  };
  if (!site.wantsFast()) return site.givingCodes(plain);
  return site.givingCodes(
      plain, kernels::fast::matrixProducts({{site.shape(0), left}, op.adjointX},
                                           {{site.shape(1), right}, op.adjointY}, product, shape));
}

}  // namespace

KernelEntries productKernels() {
  return {
      {tfl::Builtin::CONV_2D, {prepareLayer, true}},
      {tfl::Builtin::DEPTHWISE_CONV_2D, {prepareLayer, true}},
      {tfl::Builtin::TRANSPOSE_CONV, {prepareLayer}},
      {tfl::Builtin::FULLY_CONNECTED, {prepareLayer}},
      {tfl::Builtin::CUSTOM, {prepareLayer}},
      {tfl::Builtin::BATCH_MATMUL, {.prepare = prepareBatchMatMul, .lacks = ElementType::UInt8}},
  };
}

}  // namespace lowerdeck::device
