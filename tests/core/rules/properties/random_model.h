#pragma once

#include <cstdint>
#include <string>

namespace lowerdeck::test {

// A model in ONNX's text syntax, the same for the same seed: convolutions of every form over 1 to 3
// spatial axes, normalizations, casts and activations, with some results read twice.
std::string randomModelText(uint32_t seed);

}  // namespace lowerdeck::test
