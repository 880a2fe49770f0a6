#pragma once

#include <span>
#include <vector>

#include "core/quant/scheme.h"
#include "core/tensor/tensor_type.h"

// From real ranges to scales and zero points.
namespace lowerdeck {

inline constexpr float kLargestWeightCode = 127;

// Spreads the 256 codes over the range, extended to hold 0, which gets a code of its own.
QuantParams asymmetricInt8(RealRange range);
// Zero point 0, and codes from -127 to 127.
QuantParams symmetricInt8(RealRange range);

struct FilterScales {
  QuantParams weights;
  QuantParams bias;  // Input scale times weight scale.
  Ints dead;         // Channels whose weights are all zero.
  Ints widened;      // Channels whose own scale was too fine for their bias or their multiplier.
};

// One symmetric scale for each channel, from its largest |weight|. `bias` may be empty.
FilterScales filterScalesOf(std::span<const float> magnitudes, std::span<const float> bias,
                            int64_t axis, float inputScale, float outputScale);

}  // namespace lowerdeck
