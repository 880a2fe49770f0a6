#include "core/kernels/fast/winograd.h"

#include <algorithm>
#include <array>
#include <numeric>

#include "core/kernels/fast/convolution.h"
#include "core/kernels/fast/filter_bank.h"

namespace lowerdeck::kernels::fast {
namespace {

template <class Weight>
using FilterTransform = std::array<std::array<Weight, 3>, kWinogradSpan>;

// Row i evaluates three taps, as a polynomial, at the i-th of 0, 1, -1, 2, -2 and infinity, and
// divides by that point's distances from the others.
constexpr FilterTransform<float> kRealTransform = {{
    {1.0F / 4, 0, 0},
    {-1.0F / 6, -1.0F / 6, -1.0F / 6},
    {-1.0F / 6, 1.0F / 6, -1.0F / 6},
    {1.0F / 24, 1.0F / 12, 1.0F / 6},
    {1.0F / 24, -1.0F / 12, 1.0F / 6},
    {0, 0, 1},
}};

// 24 times that, but the last row only 6 times, so that filters of int8 stay within 16 bits.
constexpr FilterTransform<int16_t> kWholeTransform = {
    {{6, 0, 0}, {-4, -4, -4}, {-4, 4, -4}, {1, 2, 4}, {1, -2, 4}, {0, 0, 6}}};

// The transformed filters take four times the room, and are read once for each batch of tiles.
bool suitsWinograd(const reference::Convolution& convolution, int64_t weightCount) {
  const auto& [input, output, rows, columns] = convolution.geometry;
  const auto isDense = [](const Slide& slide) {
    return slide.taps == 3 && slide.stride == 1 && slide.dilation == 1;
  };
  const int64_t pairs = input.channels * output.channels;
  return convolution.kind == reference::FilterKind::Grouped && isDense(rows) && isDense(columns) &&
         weightCount == 9 * pairs && std::min(input.channels, output.channels) >= 8 &&
         pairs <= (1 << 17) && WinogradPass{convolution.geometry}.tileCount() >= 16;
}

// [output channel][input channel], for one of the 36 points.
template <class Weight>
std::vector<Weight> filtersAtPoint(const FilterTransform<Weight>& transform,
                                   std::span<const Weight> filters, int64_t depth, int64_t point) {
  std::vector<Weight> matrix(filters.size() / 9);
  for (int64_t tap = 0; tap < 9; ++tap) {
    const auto factor = static_cast<Weight>(transform[point / kWinogradSpan][tap / 3] *
                                            transform[point % kWinogradSpan][tap % 3]);
    for (int64_t first = 0; factor != 0 && first < std::ssize(matrix); first += depth) {
      const Weight* weights = &filters[9 * first + tap * depth];
      for (int64_t c = 0; c < depth; ++c) matrix[first + c] += factor * weights[c];
    }
  }
  return matrix;
}

// productAt(matrices, point) makes the kernel for one point's matrix product.
template <class ProductAt>
Kernel throughPoints(WinogradPass pass, const ProductAt& productAt) {
  constexpr int64_t kTilesInCache = 28;
  const ProductLoops& loops = productLoops();
  const int64_t tiles = pass.tileCount();
  pass.batchTiles =
      roundedUp(divideRoundingUp(tiles, divideRoundingUp(tiles, kTilesInCache)), loops.tileRows);
  const reference::Convolution matrices = reference::matrixProduct(
      pass.batchTiles, pass.geometry.input.channels, pass.geometry.output.channels);
  std::vector<Kernel> products(kWinogradPoints);
  for (int64_t point = 0; point < kWinogradPoints; ++point) {
    products[point] = productAt(matrices, point);
  }

  const int64_t sumsAt = kWinogradPoints * pass.pointMatrixBytes();
  const int64_t restAt = sumsAt + kWinogradPoints * pass.sumMatrixBytes();
  const int64_t scratchBytes = restAt + products[0].scratchBytes;
  return {[=, pass = std::move(pass), products = std::move(products)](const Buffers& buffers) {
            std::byte* sums = buffers.scratch + sumsAt;
            for (int64_t first = 0; first < tiles; first += pass.batchTiles) {
              loops.toPoints(pass, first, buffers.inputs[0], buffers.scratch);
              for (int64_t point = 0; point < kWinogradPoints; ++point) {
                const std::byte* matrix = buffers.scratch + point * pass.pointMatrixBytes();
                products[point].run(
                    {&matrix, sums + point * pass.sumMatrixBytes(), buffers.scratch + restAt});
              }
              loops.fromPoints(pass, first, sums, buffers.output);
            }
          },
          scratchBytes};
}

}  // namespace

Kernel winogradConvolution(const reference::Convolution& convolution, reference::Floats filters,
                           const FloatProduct& product) {
  if (!suitsWinograd(convolution, std::ssize(filters))) return {};
  const int64_t lanes = productLoops().lanes;
  const int64_t depth = convolution.geometry.input.channels;
  const FilterBank bank(convolution, filters, product);
  std::vector<LaneScaling> biases(roundedUp(convolution.geometry.output.channels, lanes));
  for (int64_t c = 0; c < convolution.geometry.output.channels; ++c) {
    biases[c] = bank.pack(c, {}, {});
  }
  return throughPoints({.geometry = convolution.geometry,
                        .padding = std::vector<std::byte>(withSlack(4 * depth)),
                        .finishing = bank.finishingOf(biases, lanes)},
                       [&](const reference::Convolution& matrices, int64_t point) {
                         return fusedConvolution(
                             matrices, filtersAtPoint(kRealTransform, filters, depth, point), {});
                       });
}

Kernel winogradConvolution(const reference::Convolution& convolution, Coding input,
                           reference::Centered filters, const IntegerProduct& product) {
  const ProductLoops& loops = productLoops();
  const int64_t depth = convolution.geometry.input.channels;
  const int64_t channels = convolution.geometry.output.channels;
  // Points have 16 bits, which would give up the dot products of bytes.
  if (loops.hasQuads || input.type != ElementType::Int8 ||
      !suitsWinograd(convolution, std::ssize(filters)) || !fitInt8(filters)) {
    return {};
  }
  const int64_t norm = largestNormOf(filters, channels);
  if (128 * norm >= kWinogradSumLimit) return {};

  // What the zero point adds to each sum comes off the bias.
  std::vector<LaneScaling> scalings(roundedUp(channels, loops.lanes));
  for (int64_t c = 0; c < channels; ++c) {
    const reference::Centered filter = filters.subspan(c * 9 * depth, 9 * depth);
    const int64_t excess =
        int64_t{input.zeroPoint} * std::accumulate(filter.begin(), filter.end(), 0);
    const int64_t bias = product.bias.empty() ? 0 : product.bias[c];
    scalings[c] = {product.multipliers[c], bias - excess, std::abs(bias) + reachOf(input) * norm};
  }
  return throughPoints(
      {.geometry = convolution.geometry,
       .factors = Factors::Pairs,
       .padding = std::vector(withSlack(depth), static_cast<std::byte>(input.zeroPoint)),
       .finishing = {rescalingOf(scalings, loops.lanes, rescaleRuleOf(product.stage)),
                     encodingOf(product.stage)}},
      [&](const reference::Convolution& matrices, int64_t point) {
        return productSums(matrices, filtersAtPoint(kWholeTransform, filters, depth, point));
      });
}

}  // namespace lowerdeck::kernels::fast
