#include "core/quant/packed_weights.h"

#include <algorithm>
#include <cmath>

#include "core/quant/scheme_request.h"
#include "core/tensor/blocks.h"

namespace lowerdeck {
namespace {

// real = step * code + offset
struct Line {
  double step = 1;
  double offset = 0;
  double error = std::numeric_limits<double>::infinity();
};

// Rounds along `line`, and gives the line that fits those codes best.
Line refitted(std::span<const float> weights, const Line& line, IntegerRange range,
              bool hasOffset) {
  const auto inverse = static_cast<float>(1 / line.step);
  const auto offset = static_cast<float>(line.offset);
  double codes = 0, squares = 0, reals = 0, products = 0,
         energy = 0;  // NOLINT(*-isolate-declaration)
  for (const float weight : weights) {
    const float steps = std::clamp((weight - offset) * inverse, static_cast<float>(range.min),
                                   static_cast<float>(range.max));
    const double code = static_cast<int>(steps + 128.5F) - 128;
    codes += code;
    squares += code * code;
    reals += weight;
    products += code * weight;
    energy += double{weight} * weight;
  }
  const double share = hasOffset ? 1 / static_cast<double>(weights.size()) : 0;
  const double spread = squares - codes * codes * share;
  const double step = spread > 0.25 ? (products - codes * reals * share) / spread : line.step;
  if (!(step > 0)) return line;
  const double fitted = (reals - step * codes) * share;
  return {step, fitted,
          energy - 2 * step * products + step * step * squares - fitted * (reals - step * codes)};
}

// Starts from several shares of the extremes, since the error has many local minima.
Line bestLine(std::span<const float> weights, IntegerRange range, bool hasOffset) {
  constexpr double kFinestStep = 1e-15;
  constexpr int kRounds = 3;
  const auto [low, high] = std::ranges::minmax(weights);
  const auto lowest = static_cast<double>(range.min);
  const auto highest = static_cast<double>(range.max);
  const double whole = hasOffset ? (double{high} - low) / (highest - lowest)
                                 : std::max(low / lowest, high / highest);
  const double middle = hasOffset ? (double{low} + high) / 2 : 0;
  Line best{std::max(whole, kFinestStep), hasOffset ? low - whole * lowest : 0};
  if (whole < kFinestStep) return best;
  const int starts = range.bits() <= 5 ? 8 : 2;
  const double narrowest = range.bits() <= 3 ? 0.4 : range.bits() <= 5 ? 0.7 : 0.98;
  for (int start = 0; start < starts; ++start) {
    const double step = whole * std::lerp(1.0, narrowest, start / (starts - 1.0));
    Line line{step, hasOffset ? middle - step * (lowest + highest) / 2 : 0};
    for (int round = 0; round < kRounds; ++round) line = refitted(weights, line, range, hasOffset);
    if (line.error < best.error) best = line;
  }
  return best;
}

}  // namespace

QuantParams packedCodesFor(const Tensor& weights, int64_t axis, const LayerScheme& scheme) {
  const Packing& packing = scheme.packing.value();
  const bool hasOffsets = scheme.symmetry == WeightSymmetry::Asymmetric;
  Shape block = weights.shape();
  if (scheme.scales == WeightScales::PerChannel || hasOffsets) block[axis] = 1;
  const bool isCut = packing.block > 0 && axis == 0 && block[0] == 1 &&
                     block.back() > packing.block && block.back() % packing.block == 0;
  if (isCut) block.back() = packing.block;

  const IntegerRange range = IntegerRange::ofBits(packing.bits);
  const Tensor rows = blockRowsOf(weights, block);
  const int64_t size = elementCount(block);
  QuantParams quant{.zeroPoints = Ints(rows.shape()[0])};
  for (int64_t row = 0; row < rows.shape()[0]; ++row) {
    const Line line = bestLine(rows.data<float>().subspan(row * size, size), range, hasOffsets);
    quant.scales.push_back(static_cast<float>(line.step));
    if (hasOffsets) quant.offsets.push_back(static_cast<float>(line.offset));
  }
  if (isCut || hasOffsets) {
    quant.block = block;
  } else if (quant.scales.size() > 1) {
    quant.axis = axis;
  }
  if (range != rangeOf(elementOf(scheme.weights))) quant.codes = range;
  return packing.hasShortScales ? withShortScales(quant) : quant;
}

QuantParams withShortScales(QuantParams quant) {
  if (!quant.inBlocks()) return quant;
  const Tensor rounded =
      cast(cast(Tensor::list(quant.scales), ElementType::BFloat16), ElementType::Float32);
  quant.scales = cast(rounded, ElementType::Float16).toFloats();
  for (float& scale : quant.scales) scale = std::clamp(scale, 0x1p-24F, 0x1p15F);
  return quant;
}

}  // namespace lowerdeck
