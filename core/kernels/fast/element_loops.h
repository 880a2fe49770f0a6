#pragma once

#include <optional>

#include "core/kernels/fast/kernel.h"
#include "core/kernels/fast/rescaling.h"
#include "core/kernels/geometry.h"
#include "core/kernels/reference/hybrid.h"
#include "core/kernels/reference/resize.h"

// The inner loops of everything but the convolutions, which exist once for each instruction set,
// and what they are told. Inputs have the output's type, unless they are told another.
namespace lowerdeck::kernels::fast {

using PairLoop =
    std::function<void(const std::byte* a, const std::byte* b, int64_t count, std::byte* output)>;

// ADD and SUB. The operand with the larger scale, which comes first, is rescaled by exactly a half.
// result = output(coarse * coarseFactor ± fine(other << bits)); the tables take off the zero
// points.
struct SumPass {
  int32_t coarseFactor = 0;
  int bits = 0;
  bool subtractsFine = false;
  Rescaling fine;
  Rescaling output;
  Encoding encoding;
};

// The same for int8: result = (first * firstFactor + second * secondFactor + offset) >> shift.
struct LinearSumPass {
  int32_t firstFactor = 0;
  int32_t secondFactor = 0;
  int32_t offset = 0;
  int shift = 0;
  Encoding encoding;
};

// MUL, and PRELU, which has `positive` for where the first operand is not negative.
struct MultiplyPass {
  int32_t firstZeroPoint = 0;
  int32_t secondZeroPoint = 0;
  Rescaling product;
  std::optional<Rescaling> positive;
  Encoding encoding;
};

struct RequantizePass {
  ElementType input = ElementType::Int8;
  Rescaling rescaling;
  Encoding encoding;
};

// Sums the middle axis of [outer, count, inner].
struct ReductionPass {
  int64_t outer = 1;
  int64_t count = 1;
  int64_t inner = 1;
  Rescaling rescaling;
  Encoding encoding;
};

struct BilinearPass {
  ElementType type = ElementType::Int8;
  ImageSize input;
  std::vector<reference::Blend> rows;
  std::vector<reference::Blend> columns;
  bool tiesGoUp = false;

  // Two rows are kept blended across, in 32 bits.
  int64_t keptRowBytes() const { return withSlack(4 * std::ssize(columns) * input.channels); }
};

// For uint8 and float32.
struct FloatBilinearPass {
  ImageSize input;
  std::vector<reference::FloatBlend> rows;
  std::vector<reference::FloatBlend> columns;
};

// From the sums of a dynamic-range layer to its floats. Both tables are padded to whole vectors.
struct HybridPass {
  int64_t channels = 0;
  hwy::AlignedVector<float> weightScales;
  hwy::AlignedVector<float> bias;
  bool scalesInTurn = false;
  Bounds bounds;
};

inline constexpr int kSquareSide = 16;  // The bytes that one instruction can pick from.

// An addition waits for the one before, so a float mean sums this many blocks of rows side by side.
inline constexpr int kBlocksAtOnce = 3;

enum class FloatOperation { Add, Subtract, Multiply };

struct ElementLoops {
  using In = const std::byte*;
  using Out = std::byte*;

  int64_t lanes = 0;  // Of 32 bits.
  void (*add)(const SumPass&, In coarse, In fine, int64_t count, Out) = nullptr;
  void (*addLinearly)(const LinearSumPass&, In first, In second, int64_t count, Out) = nullptr;
  void (*multiply)(const MultiplyPass&, In first, In second, int64_t count, Out) = nullptr;
  void (*lookUpBytes)(const uint8_t* table, In, int64_t count, Out) = nullptr;
  // Of kSquareSide rows of whole vectors. A vector's columns come in groups of kSquareSide, and the
  // tables are [vector][column of a group][upper half of a code][group][lower half].
  void (*lookUpByColumn)(In tables, In, int64_t width, Out) = nullptr;
  void (*requantize)(const RequantizePass&, In, int64_t count, Out) = nullptr;
  void (*quantize)(Coding, In, int64_t count, Out) = nullptr;
  void (*dequantize)(Coding, In, int64_t count, Out) = nullptr;
  // Rounds one image to centered codes, and returns their scale.
  float (*roundImage)(const float*, int64_t count, bool asymmetric, int16_t*) = nullptr;
  // In place, and without writing beyond the last pixel.
  void (*scaleSums)(const HybridPass&, float inputScale, int64_t pixels, Out) = nullptr;
  void (*combineFloats)(FloatOperation, Bounds, In first, In second, int64_t count, Out) = nullptr;
  void (*logistic)(const float*, int64_t count, float*) = nullptr;
  void (*hardSwish)(const float*, int64_t count, float*) = nullptr;
  void (*maxPool)(const Geometry&, const Encoding&, In, Out) = nullptr;
  void (*averagePool)(const Geometry&, const Encoding&, In, Out) = nullptr;
  void (*reduce)(const ReductionPass&, In, Out) = nullptr;
  // Sums each block of rows in float, and adds it to `sums`, which has an element for each column.
  void (*addSquares)(Coding, In, int64_t start, int64_t blocks, int64_t rows,
                     std::span<double> sums) = nullptr;
  void (*bilinear)(const BilinearPass&, const Buffers&) = nullptr;
  void (*bilinearInFloat)(const FloatBilinearPass&, const Buffers&) = nullptr;
};

const ElementLoops& elementLoops();

}  // namespace lowerdeck::kernels::fast
