#include "core/kernels/fast/convolution.h"

#include "core/kernels/fast/narrow_layers.h"
#include "core/kernels/fast/passes.h"
#include "core/kernels/fast/winograd.h"

namespace lowerdeck::kernels::fast {
namespace {

using reference::FilterKind;

// An axis of the input with all that its windows reach.
struct PaddedAxis {
  int64_t before = 0;
  int64_t size = 0;
};

PaddedAxis paddedAxisOf(FilterKind kind, const Slide& slide, int64_t input, int64_t output) {
  if (kind == FilterKind::Transposed) {
    const int64_t before = (slide.taps - 1) / slide.stride;
    return {before, before + std::max(input, (output - 1 + slide.padBefore) / slide.stride + 1)};
  }
  return {slide.padBefore,
          slide.padBefore + std::max(input, slide.at(output - 1, slide.taps - 1) + 1)};
}

Staging stagingOf(const reference::Convolution& convolution, const FilterBank& filters,
                  int64_t phases) {
  const auto& [input, output, rows, columns] = convolution.geometry;
  const auto [top, height] = paddedAxisOf(convolution.kind, rows, input.height, output.height);
  const auto [left, width] = paddedAxisOf(convolution.kind, columns, input.width, output.width);
  return {filters.factors(),
          filters.input(),
          input,
          top,
          left,
          height,
          divideRoundingUp(width, phases),
          phases};
}

// Offsets have 32 bits, and a huge dilation or stride is not worth its padding. A file can ask for
// any, so the size is worked out as a double.
bool isWorthStaging(const Staging& staging, const ImageSize& output, ElementType outputType) {
  double staged = 1;
  for (const int64_t size :
       {staging.input.batch, staging.height, staging.phases, staging.width, staging.pixelBytes()}) {
    staged *= static_cast<double>(size);
  }
  const auto bytesOf = [](const ImageSize& image, ElementType type) {
    return static_cast<double>(image.offsetOf(image.batch, 0, 0) * sizeOf(type));
  };
  const double outputBytes = bytesOf(output, outputType);
  const double worthwhile =
      0x1p24 + 16 * (bytesOf(staging.input, staging.coding.type) + outputBytes);
  return staged < std::min(worthwhile, 0x1p32) && outputBytes < 0x1p32;
}

bool suitsDepthwiseLoop(const reference::Convolution& convolution, const FilterBank& filters) {
  const Geometry& geometry = convolution.geometry;
  return convolution.kind != FilterKind::Transposed && filters.depth() == 1 &&
         geometry.input.channels == geometry.output.channels &&
         (!filters.hasWideSums() || geometry.taps() <= 2 * kUnitsPerRun);
}

// `compute` takes the staged input, the output and `extraBytes` of scratch space.
template <class Compute>
Kernel afterStaging(const Staging& staging, const ProductLoops& loops, int64_t extraBytes,
                    Compute compute) {
  const bool stages = !staging.changesNothing();
  return {[=, stage = loops.stage, compute = std::move(compute)](const Buffers& buffers) {
            std::byte* staged = buffers.scratch + extraBytes;
            if (stages) stage(staging, buffers.inputs[0], staged);
            compute(stages ? staged : buffers.inputs[0], buffers.output, buffers.scratch);
          },
          extraBytes + (stages ? staging.bytes() : 0)};
}

Kernel convolutionWith(const reference::Convolution& convolution, const FilterBank& filters,
                       const ProductLoops& loops) {
  const Geometry& geometry = convolution.geometry;
  const bool depthwise = suitsDepthwiseLoop(convolution, filters);
  const Staging staging = stagingOf(convolution, filters, depthwise ? geometry.columns.stride : 1);
  if (!isWorthStaging(staging, geometry.output, filters.outputType())) return {};
  if (depthwise && filters.outputType() == ElementType::Int32) return {};
  if (depthwise) {
    return afterStaging(
        staging, loops, 0,
        [loop = loops.depthwise, pass = depthwisePassOf(geometry, staging, filters, loops.lanes)](
            const std::byte* staged, std::byte* output, std::byte*) {
          loop(pass, staged, output);
        });
  }
  std::vector<ProductPass> passes = productPassesOf(convolution, staging, filters, loops);
  const int64_t runs = std::ranges::max_element(passes, {}, &ProductPass::runs)->runs;
  return afterStaging(staging, loops, runs * loops.tileBytes(),
                      [loop = loops.multiply, passes = std::move(passes)](
                          const std::byte* staged, std::byte* output, std::byte* sums) {
                        for (const ProductPass& pass : passes) {
                          loop(pass, pass.weights.data(), staged, output,
                               reinterpret_cast<int32_t*>(sums));
                        }
                      });
}

}  // namespace

Kernel convolution(const reference::Convolution& convolution, Coding input,
                   reference::Centered filters, const IntegerProduct& product) {
  if (Kernel kernel = winogradConvolution(convolution, input, filters, product)) return kernel;
  if (Kernel kernel = narrowConvolution(convolution, input, filters, product)) return kernel;
  return directConvolution(convolution, input, filters, product);
}

Kernel directConvolution(const reference::Convolution& convolution, Coding input,
                         reference::Centered filters, const IntegerProduct& product) {
  const ProductLoops& loops = productLoops();
  return convolutionWith(convolution, {convolution, input, filters, product, loops}, loops);
}

Kernel productSums(const reference::Convolution& convolution, reference::Centered filters) {
  return convolutionWith(convolution, {convolution, filters}, productLoops());
}

Kernel convolution(const reference::Convolution& convolution, reference::Floats filters,
                   const FloatProduct& product) {
  return convolutionWith(convolution, {convolution, filters, product}, productLoops());
}

Kernel fusedConvolution(const reference::Convolution& convolution, reference::Floats filters,
                        const FloatProduct& product) {
  ProductLoops loops = productLoops();
  loops.multiply = loops.multiplyFused;
  return convolutionWith(convolution, {convolution, filters, product}, loops);
}

}  // namespace lowerdeck::kernels::fast
