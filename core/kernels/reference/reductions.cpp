#include "core/kernels/reference/reductions.h"

#include <bit>
#include <vector>

namespace lowerdeck::kernels::reference {
namespace {

void sumRows(Codes input, int32_t zeroPoint, Multiplier multiplier, OutputStage stage,
             MutableCodes output) {
  std::vector<int64_t> sums(output.size());
  for (size_t row = 0; row < input.size(); row += sums.size()) {
    for (size_t i = 0; i < sums.size(); ++i) sums[i] += input[row + i] - zeroPoint;
  }
  std::ranges::transform(sums, output.begin(), [&](int64_t sum) {
    return stage.encode(static_cast<int32_t>(sum), multiplier);
  });
}

template <class Pick>
void pickFromRows(Codes input, Pick pick, MutableCodes output) {
  std::ranges::copy(input.first(output.size()), output.begin());
  for (size_t row = output.size(); row < input.size(); row += output.size()) {
    std::ranges::transform(output, input.subspan(row, output.size()), output.begin(), pick);
  }
}

}  // namespace

Multiplier meanMultiplier(Coding input, Coding output, uint64_t count) {
  const Multiplier ratio = toMultiplier(double{input.scale} / output.scale);
  // The division by the count goes into the multiplier, raised first so that it keeps its bits.
  const int raise = std::min({static_cast<int>(std::bit_width(count)) - 1, 32, 31 + ratio.shift});
  return {static_cast<int32_t>((int64_t{ratio.value} << raise) / count), ratio.shift - raise};
}

void reduceMean(Codes input, Coding coding, OutputStage stage, MutableCodes output) {
  const uint64_t count = input.size() / output.size();
  sumRows(input, coding.zeroPoint, meanMultiplier(coding, stage.coding, count), stage, output);
}

void reduceSum(Codes input, Coding coding, OutputStage stage, MutableCodes output) {
  sumRows(input, coding.zeroPoint, meanMultiplier(coding, stage.coding, 1), stage, output);
}

void reduceMax(Codes input, Coding /*coding*/, OutputStage /*stage*/, MutableCodes output) {
  pickFromRows(input, std::ranges::max, output);
}

void reduceMin(Codes input, Coding /*coding*/, OutputStage /*stage*/, MutableCodes output) {
  pickFromRows(input, std::ranges::min, output);
}

}  // namespace lowerdeck::kernels::reference
