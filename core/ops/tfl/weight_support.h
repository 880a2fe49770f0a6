#pragma once

#include "core/ops/tfl/builtin.h"
#include "core/ops/tfl/target.h"

// Which weights each target's convolutions and dense layers take.
namespace lowerdeck::tfl {

struct WeightForm {
  ElementType data = ElementType::Int8;  // Of the layer's input.
  ElementType weights = ElementType::Int8;
  int64_t channels = 1;
  int64_t scales = 1;
  bool asymmetric = false;
};

// Whether they are codes with a zero point other than 0, which uint8 ones always may have.
bool areAsymmetric(const TensorType& weights);

// Refuses the kinds of weights that none of the target's operators takes.
Result<void> checkWeightKind(Target target, const WeightForm& form);
// Refuses what only this operator lacks.
Result<void> checkWeightKernel(Target target, Builtin builtin, const WeightForm& form);

// Both checks, on a node's inputs. It passes unless they include quantized or float16 weights.
Result<void> checkWeights(Target target, Builtin builtin, const Operands& inputs);

}  // namespace lowerdeck::tfl
