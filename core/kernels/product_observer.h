#pragma once

#include <optional>
#include <vector>

#include "core/kernels/multiplier.h"

namespace lowerdeck::kernels {

// An integer convolution notes here what it does for one of its outputs.
struct ProductObserver {
  struct Term {
    int64_t inputIndex = 0;
    int64_t weightIndex = 0;
    int64_t product = 0;
  };

  int64_t outputIndex = 0;  // The one to watch.

  std::vector<Term> terms;
  int64_t sum = 0;
  int64_t bias = 0;
  int64_t accumulator = 0;
  Multiplier multiplier;              // With only the bits that were used.
  std::optional<int64_t> multiplied;  // After the first of two roundings.
  int32_t rescaled = 0;
  int32_t code = 0;

  // Whether it is one of the `count` outputs from `first`.
  bool watches(int64_t first, int64_t count) const {
    return outputIndex >= first && outputIndex < first + count;
  }
};

}  // namespace lowerdeck::kernels
