#pragma once

#include "core/project/conversion.h"
#include "core/project/inference.h"
#include "core/project/samples/preprocessing_evidence.h"
#include "core/samples/sample_set.h"

// Samples whose preprocessing and labels the model has had a say in.
namespace lowerdeck {

// Their state inputs hold what the model has carried up to each frame.
Result<SampleSet> openSamples(const SampleSource& source, const Graph& model, const Task& task,
                              const InferenceOptions& options = {});

// The same, but it fails if pictures have no stated preprocessing, or one that the model clearly
// contradicts. Labels that can be read in several ways are read as the model agrees with most.
Result<SampleSet> openChecked(const SampleSource& source, const Graph& model, const Task& task,
                              const InferenceOptions& options = {});
// The same, for the conversion's float graph.
Result<SampleSet> openChecked(const SampleSource& source, const Conversion& conversion,
                              const Task& task);

// Empty for arrays.
Result<std::vector<RankedNormalization>> rankNormalizations(const SampleSource& source,
                                                            const Conversion& conversion,
                                                            const Task& task);

// Says so if some of the samples are calibration samples too, whatever their names. Otherwise
// empty.
Result<std::vector<std::string>> overlapNotes(const SampleSet& samples,
                                              const Conversion& conversion);

}  // namespace lowerdeck
