#pragma once

#include "core/project/conversion.h"
#include "core/rewrite/rewriter.h"

// The parts of quantizeConversion().
namespace lowerdeck {

struct LearningSamples {
  const SampleSet* all = nullptr;      // Null for the recipe's calibration data.
  const SampleSet* fitting = nullptr;  // Null for all of them.
  const FittedLayers* fits = nullptr;  // What they gave before, so that none is needed for that.
};

// The second stage with the given repairs, up to the end of the Quantize pass. Masks are kept out
// of the ranges in any case.
Result<Conversion> quantizeWith(Conversion conversion, const Repairs& repairs,
                                const LearningSamples& samples, const Task& task);

// Whether repairs try integer types before float: for integer targets, inputs and outputs.
bool prefersIntegers(const Recipe& recipe);

// Of what the recipe switches off, the steps that win back accuracy.
Skips repairSkipsOf(const Recipe& recipe);

// Makes the timeline's last state the conversion's float graph, and works out its schemes.
void adoptFloatResult(Conversion& conversion);

// Runs the Fixes pass if the recipe needs it, and leaves `conversion` with the float graph, the
// calibration and the schemes that the Quantize pass reads.
Result<void> fixAndCalibrate(Conversion& conversion, const Repairs& repairs,
                             const LearningSamples& samples, const Task& task);

Result<void> quantizeLayers(Conversion& conversion, Rewriter& rewriter,
                            const LearningSamples& samples);

// The recipe's calibration data.
Result<SampleSet> openCalibration(const Conversion& conversion, const Task& task);
// The same, unless `samples` are given.
Result<SampleSet> givenOrOpened(const Conversion& conversion, const SampleSet* samples,
                                const Task& task);

// The float graph from before any fix.
Graph unfixedGraphOf(const Conversion& conversion);
// The same from before any channels were scaled, and the calibration that is of that graph.
std::pair<Graph, const Calibration&> unequalizedOf(const Conversion& conversion);

}  // namespace lowerdeck
