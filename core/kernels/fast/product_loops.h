#pragma once

#include <array>
#include <memory>

#include "core/kernels/fast/kernel.h"
#include "core/kernels/fast/rescaling.h"
#include "core/kernels/geometry.h"

// The inner loops of the convolutions, which exist once for each instruction set, and what they
// are told.
namespace lowerdeck::kernels::fast {

// One instruction multiplies what 32 bits of input and 32 bits of weights hold, a "unit" of each,
// and adds the products to a lane. None of them saturates.
enum class Factors {
  Quads,        // Four int8 codes plus 128, and four int8 weights.
  Pairs,        // Two codes and two weights as int16, each minus its zero point.
  Floats,       // One of each.
  FusedFloats,  // Packed as Floats, but each product is rounded together with its sum.
};
constexpr bool areFloats(Factors factors) { return factors >= Factors::Floats; }
constexpr int64_t factorsPerUnit(Factors factors) {
  return factors == Factors::Quads ? 4 : factors == Factors::Pairs ? 2 : 1;
}
constexpr int64_t bytesPerFactor(Factors factors) { return 4 / factorsPerUnit(factors); }

// Copies the input as factors, with its padding, so that no loop has to look out for an edge.
struct Staging {
  Factors factors = Factors::Pairs;
  Coding coding;
  ImageSize input;
  int64_t top = 0;
  int64_t left = 0;
  int64_t height = 0;
  int64_t width = 0;   // Of one phase.
  int64_t phases = 1;  // A row holds the columns 0, phases, 2 phases ..., then 1, phases + 1 ...

  int64_t pixelBytes() const { return input.channels * bytesPerFactor(factors); }
  int64_t rowBytes() const { return phases * width * pixelBytes(); }
  int64_t bytes() const { return input.batch * height * rowBytes(); }
  bool keepsShape() const { return height == input.height && width == input.width && phases == 1; }
  bool changesNothing() const { return keepsShape() && sizeOf(coding.type) > 1; }
};

// From sums to the output. For floats the tables have only the bias. An int32 output is the sums.
struct Finishing {
  Rescaling rescaling;
  Encoding encoding;
  Bounds bounds;
};

// Where an output pixel's window starts in the staged input, and where the pixel goes. In bytes.
struct PixelPlace {
  uint32_t source = 0;
  uint32_t target = 0;
};

// So many pairs of int16 codes and weights within ±255 always fit 32 bits.
inline constexpr int64_t kUnitsPerRun = 128;

// How many vectors of channels the next panel takes. A lone last one would starve its tiles.
constexpr int64_t nextPanelOf(int64_t vectorsLeft, int64_t most) {
  return vectorsLeft == 4 ? 2 : std::min(vectorsLeft, most);
}

// Units that follow each other in a window.
struct Stretch {
  uint32_t offset = 0;  // From the window's start, in bytes.
  uint32_t units = 0;
};

// A matrix product of pixels and output channels.
struct ProductPass {
  Factors factors = Factors::Pairs;
  int64_t pixelCount = 0;
  std::shared_ptr<const std::vector<PixelPlace>> pixels;  // The last is repeated to fill a tile.
  PixelPlace origin;                                      // Added to each of them.
  int64_t units = 0;
  std::vector<Stretch> stretches;
  int64_t runs = 1;  // A 64-bit sum is made of runs of kUnitsPerRun units, in whole stretches.
  int64_t channels = 0;
  hwy::AlignedVector<int32_t> weights;  // [panel][unit][vector of the panel][lane]
  Finishing finishing;
};

// A depthwise convolution takes each output row as one run of elements, in blocks of four vectors.
// The channels of a block, and so its weights, repeat after `period` blocks.
inline constexpr int kBlockVectors = 4;

struct DepthwisePass {
  Factors factors = Factors::Pairs;
  ImageSize output;
  int64_t imageBytes = 0;            // Of the staged input.
  int64_t rowStep = 0;               // In it, from one output row to the next.
  std::vector<uint32_t> tapOffsets;  // The last is repeated to fill a unit.
  // 3 or 5 for a square window of Pairs whose units each lie in one of its rows, so that output
  // rows can share them. Otherwise 0.
  int64_t side = 0;
  Slide rows;
  int64_t inputHeight = 0;
  int64_t period = 1;
  hwy::AlignedVector<int32_t> weights;  // [block][unit][vector][lane]
  Finishing finishing;
};

// Winograd's method makes a tile of 4×4 results from 6×6 inputs. It transforms those into 36
// points, multiplies a matrix [tile][channel] for each point by that point's filters, and
// transforms back.
inline constexpr int kWinogradTile = 4;
inline constexpr int kWinogradSpan = 6;
inline constexpr int64_t kWinogradPoints = int64_t{kWinogradSpan} * kWinogradSpan;
// With integers the filters are scaled to stay whole, and each result comes out as 9 × 2^6 times
// the sum, modulo 2^32. That still tells the sums within this limit apart.
inline constexpr int kWinogradExcessBits = 6;
inline constexpr int64_t kWinogradSumLimit = int64_t{1} << (31 - kWinogradExcessBits);

struct WinogradPass {
  Geometry geometry;
  Factors factors = Factors::Floats;  // Or Pairs, of int8 codes with their zero point still in.
  int64_t batchTiles = 0;             // The rows of each matrix.
  std::vector<std::byte> padding;     // One pixel of it.
  Finishing finishing;

  int64_t tilesDown() const { return divideRoundingUp(geometry.output.height, kWinogradTile); }
  int64_t tilesAcross() const { return divideRoundingUp(geometry.output.width, kWinogradTile); }
  int64_t tileCount() const { return geometry.output.batch * tilesDown() * tilesAcross(); }
  // The image, row and column of its first result.
  std::array<int64_t, 3> cornerOf(int64_t tile) const {
    const int64_t row = tile / tilesAcross();
    return {row / tilesDown(), row % tilesDown() * kWinogradTile,
            tile % tilesAcross() * kWinogradTile};
  }
  int64_t pointMatrixBytes() const {
    return withSlack(batchTiles * geometry.input.channels * bytesPerFactor(factors));
  }
  int64_t sumMatrixBytes() const { return withSlack(batchTiles * geometry.output.channels * 4); }
};

struct ProductLoops {
  int64_t lanes = 0;  // Of 32 bits.
  int64_t tileRows = 0;
  int64_t panelVectors = 0;
  bool hasQuads = false;
  void (*stage)(const Staging&, const std::byte* input, std::byte* staged) = nullptr;
  // Packs a matrix [depth][channel] of int8 codes as the weights of a pass of Pairs.
  void (*packPairs)(const ProductPass&, const std::byte* matrix, int64_t depth, int32_t zeroPoint,
                    int32_t* weights) = nullptr;
  // `sums` has room for a tile for each run.
  void (*multiply)(const ProductPass&, const int32_t* weights, const std::byte* staged,
                   std::byte* output, int32_t* sums) = nullptr;
  decltype(multiply) multiplyFused = nullptr;  // For floats.
  void (*depthwise)(const DepthwisePass&, const std::byte* staged, std::byte* output) = nullptr;
  // These take the batch of tiles that starts with `first`.
  void (*toPoints)(const WinogradPass&, int64_t first, const std::byte* input,
                   std::byte* matrices) = nullptr;
  void (*fromPoints)(const WinogradPass&, int64_t first, const std::byte* matrices,
                     std::byte* output) = nullptr;
  int64_t (*multiplyAtPeak)(int64_t rounds) = nullptr;

  int64_t tileBytes() const { return tileRows * panelVectors * lanes * 4; }
};

const ProductLoops& productLoops();

}  // namespace lowerdeck::kernels::fast
