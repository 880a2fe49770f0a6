#include "core/tflite/engine/statistics_kernels.h"

#include "core/kernels/fast/convolution.h"
#include "core/kernels/fast/loose_floats.h"
#include "core/kernels/fast/resampling.h"
#include "core/kernels/fast/winograd.h"
#include "core/tflite/engine/layer.h"
#include "core/tflite/ops/pool_2d.h"
#include "core/tflite/ops/resize.h"

namespace lowerdeck::device {
namespace {

kernels::fast::Kernel looseLayerOf(const Site& site) {
  const Layer layer = layerOf(site);
  const Constant filters = site.graph.constant(site.node.input(FilterLayout::kFilters));
  if (!filters || filters.element() != ElementType::Float32 || filters.size() == 0 ||
      !checkBias(site, layer, {ElementType::Float32})) {
    return {};
  }
  std::vector<float> bias;
  if (site.node.hasInput(layer.layout.bias)) {
    const Constant constant = site.graph.constant(site.node.input(layer.layout.bias));
    if (!constant) return {};
    bias = constant.load().toFloats();
  }
  const Tensor weights = filters.load();
  const kernels::FloatProduct product{bias, boundsOf(layer.activation)};
  kernels::fast::Kernel kernel =
      kernels::fast::winogradConvolution(layer.convolution, weights.data<float>(), product);
  if (!kernel)
    kernel = kernels::fast::fusedConvolution(layer.convolution, weights.data<float>(), product);
  kernel.operands = {layer.layout.data};
  return kernel;
}

kernels::fast::Kernel loosePoolOf(const Site& site, const tfl::Pool2D& pool) {
  const auto make = site.builtin == tfl::Builtin::MAX_POOL_2D ? kernels::fast::floatMaxPool
                                                              : kernels::fast::floatAveragePool;
  return make(geometryOf(pool.window(site.shape(0)), site.shape(0), site.outputShape()),
              boundsOf(pool.activation));
}

kernels::fast::Kernel looseResizeOf(const Site& site, const tfl::Resize& resize) {
  const auto make = site.builtin == tfl::Builtin::RESIZE_BILINEAR ? kernels::fast::resizeBilinear
                                                                  : kernels::fast::resizeNearest;
  return make({imageSizeOf(site.shape(0)), imageSizeOf(site.outputShape()), resize.alignCorners,
               resize.halfPixelCenters},
              ElementType::Float32);
}

}  // namespace

kernels::fast::Kernel statisticsKernelOf(const Site& site) {
  if (site.node.inputs.empty() || site.node.outputs.size() != 1 || site.outputSize() == 0 ||
      site.outputType().element != ElementType::Float32 ||
      site.dataType().element != ElementType::Float32 || elementCount(site.dataType().shape) == 0) {
    return {};
  }
  switch (site.builtin) {
    case tfl::Builtin::CONV_2D:
    case tfl::Builtin::DEPTHWISE_CONV_2D:
    case tfl::Builtin::TRANSPOSE_CONV:
    case tfl::Builtin::FULLY_CONNECTED:
      return looseLayerOf(site);
    case tfl::Builtin::LOGISTIC:
      return kernels::fast::floatLogistic(site.outputSize());
    case tfl::Builtin::HARD_SWISH:
      return kernels::fast::floatHardSwish(site.outputSize());
    case tfl::Builtin::MAX_POOL_2D:
    case tfl::Builtin::AVERAGE_POOL_2D:
      return loosePoolOf(site, site.op<tfl::Pool2D>());
    case tfl::Builtin::RESIZE_BILINEAR:
    case tfl::Builtin::RESIZE_NEAREST_NEIGHBOR:
      return looseResizeOf(site, site.op<tfl::Resize>());
    default:
      return {};
  }
}

}  // namespace lowerdeck::device
