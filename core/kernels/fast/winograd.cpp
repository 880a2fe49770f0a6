#include "core/kernels/fast/winograd.h"

#include <algorithm>
#include <array>
#include <bit>

#include "core/kernels/fast/convolution.h"
#include "core/kernels/fast/product_loops.h"

namespace lowerdeck::kernels::fast {
namespace {

// Row i evaluates three taps, as a polynomial, at the i-th of 0, 1, -1, 2, -2 and infinity, and
// divides by that point's distances from the others.
constexpr std::array<std::array<float, 3>, kWinogradSpan> kFilterTransform = {{
    {1.0F / 4, 0, 0},
    {-1.0F / 6, -1.0F / 6, -1.0F / 6},
    {-1.0F / 6, 1.0F / 6, -1.0F / 6},
    {1.0F / 24, 1.0F / 12, 1.0F / 6},
    {1.0F / 24, -1.0F / 12, 1.0F / 6},
    {0, 0, 1},
}};

// The transformed filters take four times the room, and are read once for each batch of tiles.
bool suitsWinograd(const reference::Convolution& convolution, int64_t weightCount, int64_t tiles) {
  const auto& [input, output, rows, columns] = convolution.geometry;
  const auto isDense = [](const Slide& slide) {
    return slide.taps == 3 && slide.stride == 1 && slide.dilation == 1;
  };
  const int64_t pairs = input.channels * output.channels;
  return convolution.kind == reference::FilterKind::Grouped && isDense(rows) && isDense(columns) &&
         weightCount == 9 * pairs && std::min(input.channels, output.channels) >= 8 &&
         pairs <= (1 << 17) && tiles >= 16;
}

// [output channel][input channel], for one of the 36 points.
std::vector<float> filtersAtPoint(reference::Floats filters, int64_t depth, int64_t point) {
  std::vector<float> matrix(filters.size() / 9);
  for (int64_t tap = 0; tap < 9; ++tap) {
    const float factor = kFilterTransform[point / kWinogradSpan][tap / 3] *
                         kFilterTransform[point % kWinogradSpan][tap % 3];
    for (int64_t first = 0; factor != 0 && first < std::ssize(matrix); first += depth) {
      const float* weights = &filters[9 * first + tap * depth];
      for (int64_t c = 0; c < depth; ++c) matrix[first + c] += factor * weights[c];
    }
  }
  return matrix;
}

}  // namespace

Kernel winogradConvolution(const reference::Convolution& convolution, reference::Floats filters,
                           const FloatProduct& product) {
  const ProductLoops& loops = productLoops();
  const int64_t depth = convolution.geometry.input.channels;
  const int64_t channels = convolution.geometry.output.channels;
  WinogradPass pass{.geometry = convolution.geometry, .bounds = product.bounds};
  const int64_t tiles = pass.tileCount();
  if (!suitsWinograd(convolution, std::ssize(filters), tiles)) return {};

  constexpr int64_t kTilesInCache = 28;
  pass.batchTiles =
      roundedUp(divideRoundingUp(tiles, divideRoundingUp(tiles, kTilesInCache)), loops.tileRows);
  pass.zeros.resize(roundedUp(depth, loops.lanes));
  pass.bias.resize(roundedUp(channels, loops.lanes));
  std::ranges::transform(product.bias, pass.bias.begin(),
                         [](float bias) { return std::bit_cast<int32_t>(bias); });
  std::vector<Kernel> products(kWinogradPoints);
  for (int64_t point = 0; point < kWinogradPoints; ++point) {
    products[point] = fusedConvolution(reference::matrixProduct(pass.batchTiles, depth, channels),
                                       filtersAtPoint(filters, depth, point), {});
  }

  const int64_t sumsAt = kWinogradPoints * pass.matrixBytes(depth);
  const int64_t restAt = sumsAt + kWinogradPoints * pass.matrixBytes(channels);
  const int64_t scratchBytes = restAt + products[0].scratchBytes;
  return {[=, pass = std::move(pass), products = std::move(products)](const Buffers& buffers) {
            std::byte* sums = buffers.scratch + sumsAt;
            for (int64_t first = 0; first < tiles; first += pass.batchTiles) {
              loops.toPoints(pass, first, buffers.inputs[0], buffers.scratch);
              for (int64_t point = 0; point < kWinogradPoints; ++point) {
                const std::byte* matrix = buffers.scratch + point * pass.matrixBytes(depth);
                products[point].run(
                    {&matrix, sums + point * pass.matrixBytes(channels), buffers.scratch + restAt});
              }
              loops.fromPoints(pass, first, sums, buffers.output);
            }
          },
          scratchBytes};
}

}  // namespace lowerdeck::kernels::fast
