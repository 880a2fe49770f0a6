#include "core/kernels/fast/arithmetic.h"

#include <array>
#include <cmath>
#include <numeric>

#include "core/kernels/fast/linear_sum.h"
#include "core/kernels/fast/moves.h"
#include "core/kernels/products.h"

namespace lowerdeck::kernels::fast {
namespace {

// Whether broadcasting only lays copies of the whole operand end to end.
bool repeatsWhole(const Shape& operand, const Shape& output) {
  const auto first = std::ranges::find_if(operand, [](int64_t size) { return size != 1; });
  return std::equal(first, operand.end(), output.end() - (operand.end() - first));
}

// Enough copies to keep the loop busy, and if possible a whole number of vectors.
int64_t copiesOf(int64_t size, int64_t total) {
  constexpr int64_t kBusy = 512;
  const int64_t whole = size >= kBusy ? 1 : kAlignment / std::gcd(size, kAlignment);
  return std::min(roundedUp(divideRoundingUp(kBusy, size), whole), total / size);
}

// An operand that is smaller than the output is spread out in the scratch space. One that only
// repeats, as a value for each channel does, is spread over one stretch and used again.
Kernel overPairs(const std::array<Shape, 2>& shapes, const Shape& output, int64_t codeBytes,
                 PairLoop loop) {
  const int64_t total = elementCount(output);
  const bool oneIsWhole = std::max(elementCount(shapes[0]), elementCount(shapes[1])) == total;
  int64_t stretch = total;
  std::array<Kernel, 2> spreaders;
  for (size_t i = 0; i < 2; ++i) {
    const int64_t size = elementCount(shapes[i]);
    if (size == total) continue;
    if (oneIsWhole && repeatsWhole(shapes[i], output)) {
      stretch = copiesOf(size, total) * size;
      spreaders[i] = mover({broadcasting({size}, {stretch / size, size})}, codeBytes);
    } else {
      spreaders[i] = mover({broadcasting(shapes[i], output)}, codeBytes);
    }
  }
  const int64_t room = spreaders[0] || spreaders[1] ? withSlack(stretch * codeBytes) : 0;
  const auto run = [=, loop = std::move(loop)](const Buffers& buffers) {
    for (size_t i = 0; i < 2; ++i) {
      if (spreaders[i]) spreaders[i].run({buffers.inputs + i, buffers.scratch + i * room});
    }
    for (int64_t first = 0; first < total; first += stretch) {
      const auto operand = [&](size_t i) -> const std::byte* {
        return spreaders[i] ? buffers.scratch + i * room : buffers.inputs[i] + first * codeBytes;
      };
      loop(operand(0), operand(1), std::min(stretch, total - first),
           buffers.output + first * codeBytes);
    }
  };
  // A stretch that ends within a loop's vectors spills into the next.
  const bool overwrites = !spreaders[0] && (stretch == total || stretch % kAlignment == 0);
  return {run, 2 * room, {0, 1}, overwrites ? Overlap::Overwrites : Overlap::None};
}

PairLoop sumLoop(Coding a, Coding b, bool subtracts, const OutputStage& stage) {
  const ElementLoops& loops = elementLoops();
  const bool swaps = b.scale > a.scale;
  const Coding coarse = swaps ? b : a;
  const Coding fine = swaps ? a : b;
  const int bits = reference::addBitsOf(stage.coding.type);
  const reference::Alignment alignment =
      reference::alignmentOf(coarse, fine, bits, 1, stage.coding);
  const int32_t factor = (subtracts && swaps ? -1 : 1) << (bits - 1);
  const LaneScaling forFine{alignment.forB, -(int64_t{fine.zeroPoint} << bits),
                            reachOf(fine) << bits};
  const LaneScaling forOutput{alignment.forOutput, -int64_t{coarse.zeroPoint} * factor,
                              (reachOf(coarse) + reachOf(fine)) << (bits - 1)};
  SumPass pass{factor,
               bits,
               subtracts && !swaps,
               rescalingOf(forFine, loops.lanes, {stage.rounding}),
               rescalingOf(forOutput, loops.lanes, rescaleRuleOf(stage)),
               encodingOf(stage)};
  return [swaps, add = loops.add, pass = std::move(pass)](const std::byte* x, const std::byte* y,
                                                          int64_t count, std::byte* output) {
    add(pass, swaps ? y : x, swaps ? x : y, count, output);
  };
}

// Finding the linear form costs about as much as the first run of a large tensor.
PairLoop quickestSumLoop(Coding a, Coding b, bool subtracts, const OutputStage& stage,
                         int64_t count) {
  PairLoop exact = sumLoop(a, b, subtracts, stage);
  if (stage.coding.type != ElementType::Int8 || count < kCodePairs) return exact;
  const double scale = stage.coding.scale;
  const std::optional<LinearSumPass> linear = linearSumLike(
      exact, a.scale / scale, (subtracts ? -b.scale : b.scale) / scale, encodingOf(stage));
  return linear ? std::bind_front(elementLoops().addLinearly, *linear) : exact;
}

PairLoop multiplyLoop(Coding a, Coding b, bool onlyNegatives, const OutputStage& stage) {
  const ElementLoops& loops = elementLoops();
  const auto rescalingBy = [&](Multiplier multiplier, int64_t reach) {
    return rescalingOf({multiplier, 0, reach}, loops.lanes, rescaleRuleOf(stage));
  };
  const Multiplier multiplier = channelMultiplier(a.scale, b.scale, stage.coding.scale);
  MultiplyPass pass{.firstZeroPoint = a.zeroPoint,
                    .secondZeroPoint = b.zeroPoint,
                    .product = rescalingBy(multiplier, reachOf(a) * reachOf(b)),
                    .encoding = encodingOf(stage)};
  if (onlyNegatives) {
    pass.positive = rescalingBy(toMultiplier(double{a.scale} / stage.coding.scale), reachOf(a));
  }
  return std::bind_front(loops.multiply, std::move(pass));
}

// As std::clamp(), in a form that compilers vectorize.
float clamped(float value, Bounds bounds) {
  const float raised = value < bounds.low ? bounds.low : value;
  return raised > bounds.high ? bounds.high : raised;
}

}  // namespace

Kernel binary(reference::BinaryKernel plain, const CodedShape& a, const CodedShape& b,
              const OutputStage& stage, const Shape& output) {
  const bool sums = plain == reference::add || plain == reference::subtract;
  const bool multiplies = plain == reference::multiply || plain == reference::prelu;
  if (!(sums || multiplies) || a.coding.type != b.coding.type) return {};
  return overPairs({a.shape, b.shape}, output, sizeOf(stage.coding.type),
                   sums ? quickestSumLoop(a.coding, b.coding, plain == reference::subtract, stage,
                                          elementCount(output))
                        : multiplyLoop(a.coding, b.coding, plain == reference::prelu, stage));
}

Kernel binary(FloatOperation operation, const Shape& a, const Shape& b, Bounds bounds,
              const Shape& output) {
  return overPairs({a, b}, output, sizeof(float),
                   std::bind_front(elementLoops().combineFloats, operation, bounds));
}

Kernel reciprocalRoot(int64_t count) {
  return {[=](const Buffers& buffers) {
    const auto* values = reinterpret_cast<const float*>(buffers.inputs[0]);
    std::transform(values, values + count, reinterpret_cast<float*>(buffers.output),
                   [](float value) { return 1 / std::sqrt(value); });
  }};
}

Kernel clamp(Bounds bounds, int64_t count) {
  return {[=](const Buffers& buffers) {
    const auto* values = reinterpret_cast<const float*>(buffers.inputs[0]);
    std::transform(values, values + count, reinterpret_cast<float*>(buffers.output),
                   [bounds](float value) { return clamped(value, bounds); });
  }};
}

}  // namespace lowerdeck::kernels::fast
