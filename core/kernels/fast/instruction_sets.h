#pragma once

#include <cstdint>
#include <string>
#include <vector>

namespace lowerdeck::kernels::fast {

// Those that this build has loops for and this processor runs, under Highway's names. The first is
// the best, and the default.
const std::vector<std::string>& instructionSets();

// For tests and benchmarks: kernels that are made from now on use this one of instructionSets().
void useInstructionSet(const std::string& name);

// Does nothing but the multiply-adds that int8 convolution is made of, in registers, and returns
// how many products that were. Timing it gives the processor's peak.
int64_t multiplyAtPeak(int64_t rounds);

}  // namespace lowerdeck::kernels::fast
