#pragma once

namespace lowerdeck {

// How an integer kernel rounds when it rescales an accumulator. A runtime is built with one or the
// other, and their results differ by one step now and then.
enum class Rounding {
  Double,  // After the multiplication and again after the shift: TFLite Micro's default.
  Single,  // Once: TFLITE_SINGLE_ROUNDING and CMSIS_NN_USE_SINGLE_ROUNDING.
};

}  // namespace lowerdeck
