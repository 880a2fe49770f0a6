#include "core/kernels/fast/resampling.h"

#include "core/kernels/fast/element_loops.h"
#include "core/kernels/fast/moves.h"

namespace lowerdeck::kernels::fast {
namespace {

// sourceOf(resizing, position, input, output) for each position of an axis.
template <class SourceOf>
auto sourcesOf(SourceOf sourceOf, const reference::Resizing& resizing, int64_t ImageSize::* axis) {
  const int64_t output = resizing.output.*axis;
  std::vector<decltype(sourceOf(resizing, 0, 0, 0))> sources(output);
  for (int64_t i = 0; i < output; ++i) {
    sources[i] = sourceOf(resizing, i, resizing.input.*axis, output);
  }
  return sources;
}

}  // namespace

Kernel averagePool(const Geometry& geometry, ElementType type, CodeRange range) {
  return {[=, loop = elementLoops().averagePool](const Buffers& buffers) {
    loop(geometry, {type, 0, range}, buffers.inputs[0], buffers.output);
  }};
}

Kernel maxPool(const Geometry& geometry, ElementType type, CodeRange range) {
  return {[=, loop = elementLoops().maxPool](const Buffers& buffers) {
    loop(geometry, {type, 0, range}, buffers.inputs[0], buffers.output);
  }};
}

Kernel reduceSum(const Shape& input, const std::vector<bool>& reduced, Coding coding,
                 Multiplier multiplier, const OutputStage& stage) {
  ReductionPass pass{.encoding = encodingOf(stage)};
  for (size_t axis = 0; axis < input.size(); ++axis) {
    if (reduced[axis] && input[axis] > 1 && pass.inner > 1) return {};
    (reduced[axis] ? pass.count : pass.count > 1 ? pass.inner : pass.outer) *= input[axis];
  }
  if (pass.count == 1) std::swap(pass.outer, pass.inner);
  const ElementLoops& loops = elementLoops();
  const LaneScaling scaling{multiplier, -pass.count * coding.zeroPoint,
                            pass.count * reachOf(coding)};
  pass.rescaling = rescalingOf(scaling, loops.lanes, rescaleRuleOf(stage));
  return {[loop = loops.reduce, pass = std::move(pass)](const Buffers& buffers) {
    loop(pass, buffers.inputs[0], buffers.output);
  }};
}

Kernel resizeNearest(const reference::Resizing& resizing, ElementType type) {
  const auto [batch, height, width, channels] = resizing.input;
  const Ints rows = sourcesOf(reference::nearestSource, resizing, &ImageSize::height);
  const Ints columns = sourcesOf(reference::nearestSource, resizing, &ImageSize::width);
  return mover({picking({batch, height, width, channels}, {{}, rows, columns, {}})}, sizeOf(type));
}

Kernel resizeBilinear(const reference::Resizing& resizing, ElementType type) {
  if (type == ElementType::UInt8) {
    const FloatBilinearPass pass{resizing.input,
                                 sourcesOf(reference::floatBlendOf, resizing, &ImageSize::height),
                                 sourcesOf(reference::floatBlendOf, resizing, &ImageSize::width)};
    return {std::bind_front(elementLoops().bilinearInFloat, pass)};
  }
  const BilinearPass pass{type, resizing.input,
                          sourcesOf(reference::blendOf, resizing, &ImageSize::height),
                          sourcesOf(reference::blendOf, resizing, &ImageSize::width)};
  return {std::bind_front(elementLoops().bilinear, pass), 2 * pass.keptRowBytes()};
}

}  // namespace lowerdeck::kernels::fast
