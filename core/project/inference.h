#pragma once

#include <functional>
#include <string>
#include <vector>

#include "core/base/task.h"
#include "core/kernels/kernel_set.h"
#include "core/kernels/rounding.h"
#include "core/run/checks/step_check.h"
#include "core/samples/arrays/npz.h"
#include "core/samples/sample_set.h"

namespace lowerdeck {

struct InferenceOptions {
  Rounding rounding = Rounding::Double;
  bool allTensors = false;  // Every input and node output as well.
  KernelSet kernels = KernelSet::Fast;
};

struct WantedValues {
  std::vector<std::string> names;  // All different.
  ValueIds ids;
};
// The outputs, and with `allTensors` the inputs and every node's results.
WantedValues wantedValues(const Graph& model, bool allTensors);

// The one that runs the model as it was read.
Result<Engine> engineFor(const Graph& model, const ValueIds& wanted,
                         const InferenceOptions& options);

// Runs a model as it was read: a .tflite in the device engine, an .onnx in the float engine. Gives
// its outputs in their own types, under distinct names, on a new leading axis if the samples are
// stacked.
Result<std::vector<NamedTensor>> runModel(const Graph& model, const SampleSet& samples,
                                          const InferenceOptions& options, const Task& task);

}  // namespace lowerdeck
