#pragma once

#include <vector>

#include "core/base/task.h"
#include "core/formats/samples/npz.h"
#include "core/formats/samples/sample_set.h"
#include "core/kernels/kernel_set.h"
#include "core/kernels/rounding.h"

namespace lowerdeck {

struct InferenceOptions {
  Rounding rounding = Rounding::Double;
  bool allTensors = false;  // Every input and node output as well.
  KernelSet kernels = KernelSet::Fast;
};

// Runs a model as it was read: a .tflite in the device engine, an .onnx in the float engine. Gives
// its outputs in their own types, under distinct names, on a new leading axis if the samples are
// stacked.
Result<std::vector<NamedTensor>> runModel(const Graph& model, const SampleSet& samples,
                                          const InferenceOptions& options, const Task& task);

}  // namespace lowerdeck
