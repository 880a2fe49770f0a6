#pragma once

#include <string>
#include <vector>

#include "core/project/conversion.h"

namespace lowerdeck {

struct TestInput {
  std::string name;             // Of the sample.
  std::vector<Tensor> tensors;  // One for each input of the converted model, in its own type.
};

// Up to three of the recipe's samples, or else of its calibration samples: the first, and others
// spread over the set. Without either, one seeded input.
Result<std::vector<TestInput>> testInputsOf(const Conversion& conversion, const Task& task);

}  // namespace lowerdeck
