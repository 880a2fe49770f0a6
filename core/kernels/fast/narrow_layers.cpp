#include "core/kernels/fast/narrow_layers.h"

#include "core/kernels/fast/convolution.h"
#include "core/kernels/fast/moves.h"
#include "core/kernels/fast/product_loops.h"

namespace lowerdeck::kernels::fast {
namespace {

constexpr int64_t kMostJoinedPixels = 8;

IntegerProduct repeatedFor(int64_t pixels, const IntegerProduct& product) {
  IntegerProduct repeated = product;
  for (int64_t i = 1; i < pixels; ++i) {
    std::ranges::copy(product.bias, std::back_inserter(repeated.bias));
    std::ranges::copy(product.multipliers, std::back_inserter(repeated.multipliers));
  }
  return repeated;
}

// So many neighbours in a row as one pixel, whose window covers all of theirs.
Geometry joinedGeometry(Geometry geometry, int64_t pixels) {
  geometry.output.width /= pixels;
  geometry.output.channels *= pixels;
  geometry.columns.taps += (pixels - 1) * geometry.columns.stride;
  geometry.columns.stride *= pixels;
  return geometry;
}

// About the instructions for one row of the output.
int64_t costOfRow(const Geometry& geometry, const ProductLoops& loops) {
  constexpr int64_t kRescaling = 16;
  constexpr int64_t kPartialStore = 12;
  const int64_t units =
      geometry.rows.taps *
      divideRoundingUp(geometry.columns.taps * geometry.input.channels, loops.hasQuads ? 4 : 2);
  const int64_t vectors = divideRoundingUp(geometry.output.channels, loops.lanes);
  const int64_t panels = divideRoundingUp(vectors, loops.panelVectors);
  return geometry.output.width * (units * (2 * vectors + panels) + vectors * kRescaling +
                                  (geometry.output.channels % loops.lanes ? kPartialStore : 0));
}

int64_t bestPixelsToJoin(const Geometry& geometry, const ProductLoops& loops) {
  int64_t best = 1;
  int64_t least = costOfRow(geometry, loops) * 9 / 10;
  for (int64_t pixels = 2; pixels <= kMostJoinedPixels; ++pixels) {
    if (geometry.output.width % pixels != 0) continue;
    const int64_t cost = costOfRow(joinedGeometry(geometry, pixels), loops);
    if (cost >= least) continue;
    best = pixels;
    least = cost;
  }
  return best;
}

// Each filter appears once for each pixel, with zeros where only the other pixels look.
Kernel withJoinedPixels(const Geometry& geometry, Coding input, reference::Centered filters,
                        const IntegerProduct& product) {
  const int64_t rowSize = geometry.columns.taps * geometry.input.channels;
  const int64_t rows = geometry.output.channels * geometry.rows.taps;
  if (geometry.columns.dilation != 1 || geometry.columns.stride > geometry.columns.taps ||
      std::ssize(filters) != rows * rowSize) {
    return {};
  }
  const int64_t pixels = bestPixelsToJoin(geometry, productLoops());
  if (pixels == 1) return {};
  const Geometry joined = joinedGeometry(geometry, pixels);
  const int64_t joinedRowSize = joined.columns.taps * geometry.input.channels;
  std::vector<int16_t> shifted(pixels * rows * joinedRowSize);
  for (int64_t pixel = 0; pixel < pixels; ++pixel) {
    const int64_t shift = pixel * geometry.columns.stride * geometry.input.channels;
    for (int64_t row = 0; row < rows; ++row) {
      std::copy_n(&filters[row * rowSize], rowSize,
                  &shifted[(pixel * rows + row) * joinedRowSize + shift]);
    }
  }
  return directConvolution({.geometry = joined}, input, shifted, repeatedFor(pixels, product));
}

// A transposed convolution whose windows tile the output is a 1×1 convolution that makes a whole
// window of each input pixel, and a move of the windows' rows to their places.
Kernel windowByWindow(const Geometry& geometry, Coding input, reference::Centered filters,
                      const IntegerProduct& product) {
  const auto& [from, to, rows, columns] = geometry;
  const auto tiles = [](const Slide& slide, int64_t inputs, int64_t outputs) {
    return slide.taps == slide.stride && slide.padBefore == 0 && outputs == inputs * slide.stride;
  };
  if (!tiles(rows, from.height, to.height) || !tiles(columns, from.width, to.width)) return {};
  const int64_t taps = geometry.taps();
  std::vector<int16_t> byTap(filters.size());
  for (int64_t c = 0; c < to.channels; ++c) {
    for (int64_t tap = 0; tap < taps; ++tap) {
      std::copy_n(&filters[(c * taps + tap) * from.channels], from.channels,
                  &byTap[(tap * to.channels + c) * from.channels]);
    }
  }
  Kernel windows =
      convolution({.geometry = {from, {from.batch, from.height, from.width, taps * to.channels}}},
                  input, byTap, repeatedFor(taps, product));
  if (!windows) return {};
  const Shape split{from.batch * from.height, from.width, rows.taps, columns.taps * to.channels};
  const int64_t room = withSlack(elementCount(split) * sizeOf(input.type));
  const int64_t scratchBytes = room + windows.scratchBytes;
  return {[room, windows = std::move(windows),
           move = mover({transposing(split, {0, 2, 1, 3})}, sizeOf(input.type))](
              const Buffers& buffers) {
            windows.run({buffers.inputs, buffers.scratch, buffers.scratch + room});
            move.run({&buffers.scratch, buffers.output});
          },
          scratchBytes};
}

}  // namespace

Kernel narrowConvolution(const reference::Convolution& convolution, Coding input,
                         reference::Centered filters, const IntegerProduct& product) {
  if (convolution.kind == reference::FilterKind::Depthwise ||
      convolution.geometry.output.channels >= 2 * productLoops().lanes) {
    return {};
  }
  const auto make =
      convolution.kind == reference::FilterKind::Transposed ? windowByWindow : withJoinedPixels;
  return make(convolution.geometry, input, filters, product);
}

}  // namespace lowerdeck::kernels::fast
