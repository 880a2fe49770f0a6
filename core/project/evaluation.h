#pragma once

#include "core/measure/comparison/comparison.h"
#include "core/project/conversion.h"

namespace lowerdeck {

// A conversion, judged on its recipe's samples.
struct Evaluation {
  SampleSet samples;
  Comparison comparison;  // Its notes include those of the samples.
};

// Without samples it judges on the calibration data, and says so in a note. It fails if the recipe
// names neither, or if the conversion could not be exported as a .tflite.
Result<Evaluation> evaluate(const Conversion& conversion, const Task& task,
                            ResultCache* kept = nullptr, const ComparisonObserver& observer = {});

// For layerTensors(). It refers to the conversion, which must outlive it.
ComparedModels comparedModels(const Conversion& conversion);

}  // namespace lowerdeck
