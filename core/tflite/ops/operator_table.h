#pragma once

#include <limits>

#include "core/tflite/ops/builtin.h"
#include "core/tflite/ops/options.h"

namespace lowerdeck::tfl {

// Sets of data types.
inline constexpr unsigned kNoKernel = 0;
inline constexpr unsigned kFloat = 1U << 0;
inline constexpr unsigned kInt8Codes = 1U << 1;
inline constexpr unsigned kUInt8Codes = 1U << 2;
inline constexpr unsigned kInt32 = 1U << 3;
inline constexpr unsigned kInt64 = 1U << 4;
inline constexpr unsigned kBool = 1U << 5;
inline constexpr unsigned kInt8 = 1U << 6;  // Plain numbers, without a scale.
inline constexpr unsigned kUInt8 = 1U << 7;
inline constexpr unsigned kInt16 = 1U << 8;
inline constexpr unsigned kOtherNumbers = 1U << 9;  // float16, float64, uint16 and uint32
inline constexpr unsigned kInt16Codes = 1U << 10;

inline constexpr unsigned kReal = kFloat | kInt8Codes;
inline constexpr unsigned kAllReal = kReal | kInt16Codes;
inline constexpr unsigned kIndex = kInt32 | kInt64;
inline constexpr unsigned kNarrow = kInt8 | kUInt8 | kInt16;
inline constexpr unsigned kMovable = kReal | kIndex | kNarrow | kBool;

struct KernelSupport {
  unsigned types = kNoKernel;
  int64_t maxRank = std::numeric_limits<int64_t>::max();
};

// What is known of an operator whatever its options are.
struct OperatorRow {
  Builtin builtin;
  OptionAccess options;
  OpKind kind;
  ScaleRule scaleRule;
  struct {
    int int8;
    int int16;
  } versions;            // The first that takes such data.
  KernelSupport litert;  // Its ranks are those that the default delegate takes too.
  KernelSupport micro;
};

const OperatorRow& rowOf(Builtin builtin);

}  // namespace lowerdeck::tfl
