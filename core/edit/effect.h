#pragma once

#include <map>
#include <string>

#include "core/edit/edit.h"
#include "core/kernels/rounding.h"
#include "core/run/checks/step_check.h"
#include "core/samples/sample_set.h"

namespace lowerdeck {

// What the model before an edit is run on.
struct EffectInputs {
  SampleSource samples;  // Where there are none, or they do not fit, inputs are seeded.
  std::map<std::string, Shape> shapes;   // For free dimensions, by input name.
  std::map<std::string, double> values;  // For scalar inputs.
  Rounding rounding = Rounding::Double;
};

// Runs the model before and after an edit on a few inputs, and says how far the outputs moved. An
// output is compared with the one that had its name or its place, or else with the tensor that it
// was. The verdict is Failed only if the model ran before the edit and does not run after it.
StepCheck measureEffect(const Graph& before, const Graph& after, const Edit& edit,
                        const EffectInputs& inputs);

}  // namespace lowerdeck
