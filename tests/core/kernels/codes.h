#pragma once

#include <gmock/gmock.h>

#include <vector>

#include "core/kernels/coding.h"

namespace lowerdeck::kernels {

using CodeList = std::vector<int32_t>;
using testing::ElementsAre;

inline OutputStage stageOf(Coding coding, Bounds bounds = {}) {
  return {coding, Rounding::Double, bounds};
}

// What kernel(output) writes.
template <class Kernel>
std::vector<int> codesFrom(size_t count, const Kernel& kernel) {
  CodeList output(count);
  kernel(MutableCodes(output));
  return output;
}

}  // namespace lowerdeck::kernels
