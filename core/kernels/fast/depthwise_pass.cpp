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

std::vector<uint32_t> tapOffsetsOf(const Geometry& geometry, const Staging& staging) {
  std::vector<uint32_t> offsets;
  for (int64_t row = 0; row < geometry.rows.taps; ++row) {
    for (int64_t column = 0; column < geometry.columns.taps; ++column) {
      const int64_t x = column * geometry.columns.dilation;
      const int64_t pixel = x % staging.phases * staging.width + x / staging.phases;
      offsets.push_back(static_cast<uint32_t>(row * geometry.rows.dilation * staging.rowBytes() +
                                              pixel * staging.pixelBytes()));
    }
  }
  offsets.resize(roundedUp(geometry.taps(), factorsPerUnit(staging.factors)), offsets.back());
  return offsets;
}

}  // namespace

DepthwisePass depthwisePassOf(const Geometry& geometry, const Staging& staging,
                              const FilterBank& filters, int64_t lanes) {
  const int64_t channels = geometry.output.channels;
  const int64_t blockSize = kBlockVectors * lanes;
  DepthwisePass pass{
      .factors = filters.factors(),
      .output = geometry.output,
      .imageBytes = staging.height * staging.rowBytes(),
      .rowStep = geometry.rows.stride * staging.rowBytes(),
      .tapOffsets = tapOffsetsOf(geometry, staging),
      .period = std::min(channels / std::gcd(channels, blockSize),
                         divideRoundingUp(geometry.output.width * channels, blockSize))};

  std::vector<FilterBank::TapPlace> taps(geometry.taps());
  for (int64_t tap = 0; tap < geometry.taps(); ++tap) taps[tap] = {tap, tap};
  const int64_t units = divideRoundingUp(geometry.taps(), factorsPerUnit(pass.factors));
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
