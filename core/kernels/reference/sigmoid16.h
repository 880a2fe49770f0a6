#pragma once

#include "core/kernels/coding.h"

// LOGISTIC and TANH from int16 codes with zero point 0 to kUnitCoding16. Both interpolate in one
// table, because tanh(x) = 2 logistic(2x) - 1.
namespace lowerdeck::kernels::reference {

inline constexpr Coding kUnitCoding16{0x1p-15F, 0, ElementType::Int16};

// Takes a code to the table's steps of 1 / (3 * 4096): code * factor / 2^shift.
struct SigmoidScaling {
  int64_t factor = 0;
  int shift = 0;
};

class Logistic16 {
 public:
  explicit Logistic16(float inputScale);
  int32_t operator()(int32_t code) const;

 private:
  SigmoidScaling scaling_;
};

class Tanh16 {
 public:
  explicit Tanh16(float inputScale);
  int32_t operator()(int32_t code) const;

 private:
  SigmoidScaling scaling_;
};

}  // namespace lowerdeck::kernels::reference
