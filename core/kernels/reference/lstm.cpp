#include "core/kernels/reference/lstm.h"

#include "core/kernels/reference/sigmoid16.h"

namespace lowerdeck::kernels::reference {
namespace {

constexpr Coding kGateCoding{0x1p-12F, 0, ElementType::Int16};

// The gate before its curve. Each of its two products is rounded and saturated on its own.
std::vector<int32_t> gateInput(const Lstm& lstm, const LstmGate& gate, Centered input,
                               Centered hidden) {
  const OutputStage stage(kGateCoding, lstm.rounding);
  const int accumulatorBits = lstm.hidden.type == ElementType::Int16 ? 64 : 32;
  const auto dense = [&](Centered values, float scale, const LstmWeights& weights,
                         const std::vector<int64_t>& bias) {
    const std::vector multipliers(hidden.size(),
                                  channelMultiplier(scale, weights.scale, kGateCoding.scale));
    std::vector<int32_t> codes(hidden.size());
    convolve(matrixProduct(1, std::ssize(values), std::ssize(hidden)), values, weights.centered,
             {bias, multipliers, stage, accumulatorBits}, codes);
    return codes;
  };
  std::vector<int32_t> sums = dense(input, lstm.inputScale, gate.fromInput, gate.bias);
  const std::vector<int32_t> recurrent = dense(hidden, lstm.hidden.scale, gate.fromHidden, {});
  for (size_t i = 0; i < sums.size(); ++i) sums[i] = stage.range.clamp(sums[i] + recurrent[i]);
  return sums;
}

CodeRange cellRangeOf(const Lstm& lstm) {
  if (!(lstm.cellClip > 0)) return codeRangeOf(ElementType::Int16);
  const auto clip = static_cast<int32_t>(std::min(double{lstm.cellClip} / lstm.cellScale, 32767.0));
  return {-clip, clip};
}

}  // namespace

void runLstm(const Lstm& lstm, Centered input, MutableCodes output) {
  const size_t cells = lstm.gates[0].bias.size();
  const size_t depth = lstm.gates[0].fromInput.centered.size() / cells;
  const Logistic16 logistic(kGateCoding.scale);
  const Tanh16 gateTanh(kGateCoding.scale);
  const Tanh16 cellTanh(lstm.cellScale);
  const OutputStage toCell({lstm.cellScale, 0, ElementType::Int16}, lstm.rounding);
  const OutputStage toHidden(lstm.hidden, lstm.rounding);
  const float unit = kUnitCoding16.scale;
  const Multiplier forKept = toMultiplier(unit);
  const Multiplier forAdded = channelMultiplier(unit, unit, lstm.cellScale);
  const Multiplier forHidden = channelMultiplier(unit, unit, lstm.hidden.scale);
  const CodeRange cellRange = cellRangeOf(lstm);

  std::vector<int32_t> cell(cells);
  std::vector<int16_t> hidden(cells);
  for (size_t step = 0; step < input.size() / depth; ++step) {
    std::array<std::vector<int32_t>, 4> gates;
    std::ranges::transform(lstm.gates, gates.begin(), [&](const LstmGate& gate) {
      return gateInput(lstm, gate, input.subspan(step * depth, depth), hidden);
    });
    const auto& [admit, forget, candidate, emit] = gates;
    for (size_t i = 0; i < cells; ++i) {
      const int32_t kept = toCell.encode(logistic(forget[i]) * cell[i], forKept);
      const int32_t added = toCell.encode(logistic(admit[i]) * gateTanh(candidate[i]), forAdded);
      cell[i] = cellRange.clamp(kept + added);
      const int32_t code = toHidden.encode(logistic(emit[i]) * cellTanh(cell[i]), forHidden);
      output[step * cells + i] = code;
      hidden[i] = static_cast<int16_t>(code - lstm.hidden.zeroPoint);
    }
  }
}

}  // namespace lowerdeck::kernels::reference
