#pragma once

#include <string>

#include "core/ops/nn/window.h"

namespace lowerdeck::tfl {

// SAME gives ceil(size / stride) positions, and puts the odd share of its padding at the end.
// The numbers are the file's.
enum class Padding { Same = 0, Valid = 1 };

std::string nameOf(Padding padding);  // "SAME", "VALID"

// The window with its pads worked out, for channel-last data.
Window windowOf(Padding padding, const Ints& kernel, const Ints& strides, const Ints& dilations,
                const Shape& data);

}  // namespace lowerdeck::tfl
