#include <numeric>

#include "core/kernels/fast/passes.h"

namespace lowerdeck::kernels::fast {
namespace {

// Which element of a block a lane sums. The loop makes units by interleaving the taps, which works
// within each 128 bits and so mixes the elements up. Narrowing the results sorts them again.
int64_t elementOfLane(Factors factors, int64_t vector, int64_t lane, int64_t lanes) {
  const int64_t together = factorsPerUnit(factors);  // Vectors that come from the same loads.
  return vector / together * together * lanes + (lane / 4 * together + vector % together) * 4 +
         lane % 4;
}

int64_t sharingSideOf(const Geometry& geometry, const Staging& staging) {
  const Slide& rows = geometry.rows;
  const bool shares = staging.factors == Factors::Pairs && sizeOf(staging.coding.type) == 1 &&
                      rows.taps == geometry.columns.taps && (rows.taps == 3 || rows.taps == 5) &&
                      rows.stride <= 2 && rows.dilation == 1;
  return shares ? rows.taps : 0;
}

// With `wholeRows`, the last tap of each row is repeated to fill its unit.
std::vector<uint32_t> tapOffsetsOf(const Geometry& geometry, const Staging& staging,
                                   bool wholeRows) {
  std::vector<uint32_t> offsets;
  for (int64_t row = 0; row < geometry.rows.taps; ++row) {
    for (int64_t column = 0; column < geometry.columns.taps; ++column) {
      const int64_t x = column * geometry.columns.dilation;
      const int64_t pixel = x % staging.phases * staging.width + x / staging.phases;
      offsets.push_back(static_cast<uint32_t>(row * geometry.rows.dilation * staging.rowBytes() +
                                              pixel * staging.pixelBytes()));
    }
    if (wholeRows) offsets.push_back(offsets.back());
  }
  offsets.resize(roundedUp(std::ssize(offsets), factorsPerUnit(staging.factors)), offsets.back());
  return offsets;
}

}  // namespace

DepthwisePass depthwisePassOf(const Geometry& geometry, const Staging& staging,
                              const FilterBank& filters, int64_t lanes) {
  const int64_t channels = geometry.output.channels;
  const int64_t blockSize = kBlockVectors * lanes;
  const int64_t side = sharingSideOf(geometry, staging);
  DepthwisePass pass{
      .factors = filters.factors(),
      .output = geometry.output,
      .imageBytes = staging.height * staging.rowBytes(),
      .rowStep = geometry.rows.stride * staging.rowBytes(),
      .tapOffsets = tapOffsetsOf(geometry, staging, side > 0),
      .side = side,
      .rows = geometry.rows,
      .inputHeight = geometry.input.height,
      .period = std::min(channels / std::gcd(channels, blockSize),
                         divideRoundingUp(geometry.output.width * channels, blockSize))};

  std::vector<FilterBank::TapPlace> taps(geometry.taps());
  for (int64_t tap = 0; tap < geometry.taps(); ++tap)
    taps[tap] = {tap, side > 0 ? tap + tap / side : tap};
  const int64_t units = std::ssize(pass.tapOffsets) / factorsPerUnit(pass.factors);
  std::vector<int32_t> filterUnits(channels * units);
  std::vector<LaneScaling> channelScalings(channels);
  for (int64_t c = 0; c < channels; ++c) {
    channelScalings[c] = filters.pack(c, taps, std::span(filterUnits).subspan(c * units, units));
  }

  std::vector<LaneScaling> scalings(pass.period * blockSize);
  pass.weights.resize(scalings.size() * units);
  for (int64_t slot = 0; slot < blockSize; ++slot) {
    const int64_t element = elementOfLane(pass.factors, slot / lanes, slot % lanes, lanes);
    for (int64_t block = 0; block < pass.period; ++block) {
      const int64_t c = (block * blockSize + element) % channels;
      scalings[block * blockSize + slot] = channelScalings[c];
      for (int64_t k = 0; k < units; ++k) {
        pass.weights[(block * units + k) * blockSize + slot] = filterUnits[c * units + k];
      }
    }
  }
  pass.finishing = filters.finishingOf(scalings, lanes);
  return pass;
}

}  // namespace lowerdeck::kernels::fast
