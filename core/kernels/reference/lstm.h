#pragma once

#include <array>

#include "core/kernels/reference/convolution.h"

namespace lowerdeck::kernels::reference {

struct LstmWeights {
  std::vector<int16_t> centered;  // [cells, depth]
  float scale = 1;
};

struct LstmGate {
  LstmWeights fromInput;
  LstmWeights fromHidden;
  std::vector<int64_t> bias;
};

// An integer LSTM without peepholes, projection or normalization. The callers have checked sizes.
struct Lstm {
  std::array<LstmGate, 4> gates;  // Input, forget, cell, output.
  float inputScale = 1;
  Coding hidden;
  float cellScale = 1;  // A power of two. The cell state is int16.
  float cellClip = 0;   // None unless positive.
  Rounding rounding = Rounding::Double;
};

// One sequence, from a state of zeros. The input is [steps, depth] and the output [steps, cells].
void runLstm(const Lstm& lstm, Centered input, MutableCodes output);

}  // namespace lowerdeck::kernels::reference
