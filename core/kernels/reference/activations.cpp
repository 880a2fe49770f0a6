#include "core/kernels/reference/activations.h"

#include <gemmlowp/fixedpoint/fixedpoint.h>

#include <cmath>

#include "core/kernels/reference/curve16.h"
#include "core/kernels/reference/sigmoid16.h"

namespace lowerdeck::kernels::reference {
namespace {

// `function` takes a centered code and gives a code, which is clamped to the input's type.
template <class Function>
CodeTable tabulate(Coding input, Function function) {
  const CodeRange range = codeRangeOf(input.type);
  CodeTable table{range.low, std::vector<int32_t>(range.high - range.low + 1)};
  for (int32_t code = range.low; code <= range.high; ++code) {
    table.results[code - range.low] = range.clamp(function(code - input.zeroPoint));
  }
  return table;
}

int64_t nearestWhole(float x) { return std::llround(std::clamp(x, -0x1p31F, 0x1p31F)); }

// How LiteRT computes a curve.
template <class Function>
CodeTable tabulateInFloat(Coding input, Coding output, const Function& function) {
  if (input.type == ElementType::Int16)
    return tabulate(input, Curve16(input, output.scale, function));
  return tabulate(input, [&](int32_t x) {
    const float real = function(input.scale * static_cast<float>(x));
    return output.zeroPoint + nearestWhole(real * (1 / output.scale));
  });
}

int64_t saturate16(int64_t x) { return std::clamp<int64_t>(x, -32768, 32767); }

// x times the multiplier's upper 16 bits, without its shift.
int64_t multiply16(int64_t x, Multiplier multiplier) {
  return shiftRoundedUp(x * upperHalfOf(multiplier), 15);
}

// Hard-swish's gate, clamp(x / 3, -1, 1), with 15 fractional bits.
int64_t hardSwishGate(int64_t x, Multiplier third) {
  if (third.shift <= 0) return shiftRounded(multiply16(x, third), -third.shift);
  return saturate16(2 * multiply16(saturate16(x << (third.shift - 1)), third));
}

using SigmoidInput = gemmlowp::FixedPoint<int32_t, 4>;

// Outside of (-15, 15) the result is the lowest or the highest code.
template <class Function>
CodeTable tabulateSigmoid(Coding input, Rounding rounding, Function function) {
  constexpr int kBits = SigmoidInput::kFractionalBits;
  const Multiplier multiplier = toMultiplier(std::ldexp(double{input.scale}, kBits));
  const double radius = std::floor(std::ldexp(15.0, kBits - multiplier.shift));
  return tabulate(input, [&](int32_t x) -> int64_t {
    if (x <= -radius) return -128;
    if (x >= radius) return 127;
    return function(SigmoidInput::FromRaw(rescale(x, multiplier, rounding)));
  });
}

}  // namespace

void lookUp(const CodeTable& table, Codes input, MutableCodes output) {
  std::ranges::transform(input, output.begin(), [&](int32_t code) { return table[code]; });
}

void requantize(Codes input, Coding coding, OutputStage stage, MutableCodes output) {
  const Multiplier multiplier = toMultiplier(double{coding.scale} / stage.coding.scale);
  std::ranges::transform(input, output.begin(), [=](int64_t code) {
    return stage.encode(static_cast<int32_t>(code - coding.zeroPoint), multiplier);
  });
}

CodeTable concatenationTable(Coding input, Coding output) {
  const float factor = input.scale * (1 / output.scale);
  const float offset = static_cast<float>(-input.zeroPoint) * factor;
  return tabulate(input, [&](int32_t x) {
    const auto code = static_cast<float>(x + input.zeroPoint);
    return output.zeroPoint + nearestWhole(code * factor + offset);
  });
}

CodeTable reluTable(Coding input, OutputStage stage) {
  const Multiplier multiplier = toMultiplier(double{input.scale} / stage.coding.scale);
  return tabulate(input, [&](int32_t x) { return stage.encode(std::max(x, 0), multiplier); });
}

CodeTable relu6Table(Coding input, Coding output, Rounding rounding) {
  if (input.type == ElementType::UInt8) return reluTable(input, {output, rounding, {0, 6}});
  const CodeRange range = codeRangeOf({0, 6}, input);
  return tabulate(input, [&](int32_t x) { return range.clamp(x + input.zeroPoint); });
}

CodeTable leakyReluTable(Coding input, float alpha, OutputStage stage) {
  const Multiplier positive = toMultiplier(double{input.scale} / stage.coding.scale);
  const Multiplier negative =
      toMultiplier(double{input.scale} * std::abs(alpha) / stage.coding.scale);
  return tabulate(input, [&](int32_t x) {
    const int64_t steps = rescale(x, x >= 0 ? positive : negative, stage.rounding);
    return stage.coding.zeroPoint + (x < 0 && alpha < 0 ? -steps : steps);
  });
}

CodeTable hardSwishTable(Coding input, Coding output) {
  const float fineScale = input.scale / (1 << kHardSwishBits);
  const Multiplier toOutput = toMultiplier(fineScale / output.scale);
  const Multiplier third = toMultiplier(fineScale / (3.0F / 32768));
  return tabulate(input, [&](int32_t x) {
    const int64_t fine = x << kHardSwishBits;
    const int64_t share = (hardSwishGate(fine, third) + 32768) / 2;
    const int64_t gated = share * multiply16(fine, toOutput) / 32768;
    return output.zeroPoint + shiftRounded(gated, std::max(-toOutput.shift, 0));
  });
}

Coding probabilityCodingOf(ElementType type) {
  if (type == ElementType::Int16) return kUnitCoding16;
  return {kProbabilityCoding.scale, codeRangeOf(type).low, type};
}

Coding tanhCodingOf(ElementType type) {
  if (type == ElementType::Int16) return kUnitCoding16;
  return {kTanhCoding.scale, codeRangeOf(type).low + 128, type};
}

CodeTable logisticTable(Coding input, Rounding rounding) {
  if (input.type == ElementType::Int16) return tabulate(input, Logistic16(input.scale));
  if (input.type == ElementType::UInt8) {
    return tabulateInFloat(input, probabilityCodingOf(input.type),
                           [](float x) { return 1 / (1 + std::exp(-x)); });
  }
  return tabulateSigmoid(input, rounding, [](SigmoidInput x) {
    return shiftRounded(gemmlowp::logistic(x).raw(), 23) + kProbabilityCoding.zeroPoint;
  });
}

CodeTable tanhTable(Coding input, Rounding rounding) {
  if (input.type == ElementType::Int16) return tabulate(input, Tanh16(input.scale));
  if (input.type == ElementType::UInt8) {
    return tabulateInFloat(input, tanhCodingOf(input.type), [](float x) { return std::tanh(x); });
  }
  return tabulateSigmoid(input, rounding,
                         [](SigmoidInput x) { return shiftRounded(gemmlowp::tanh(x).raw(), 24); });
}

CodeTable expTable(Coding input, Coding output) {
  return tabulateInFloat(input, output, [](float x) { return std::exp(x); });
}

CodeTable logTable(Coding input, Coding output) {
  const float lowest =
      output.scale * static_cast<float>(codeRangeOf(output.type).low - output.zeroPoint);
  return tabulateInFloat(input, output, [=](float x) { return x > 0 ? std::log(x) : lowest; });
}

CodeTable rsqrtTable(Coding input, OutputStage stage) {
  const Coding output = stage.coding;
  if (input.type == ElementType::Int16) {
    return tabulateInFloat(
        input, output, [=](float x) { return x > 0 ? 1 / std::sqrt(x) : 32767 * output.scale; });
  }
  constexpr int kBits = 20;
  const Multiplier multiplier =
      toMultiplier(std::ldexp(1 / (std::sqrt(double{input.scale}) * output.scale), -kBits));
  return tabulate(input, [&](int32_t x) -> int64_t {
    if (x <= 0) return codeRangeOf(output.type).high;
    return stage.encode(static_cast<int32_t>(std::lround((1 << kBits) / std::sqrt(x))), multiplier);
  });
}

}  // namespace lowerdeck::kernels::reference
