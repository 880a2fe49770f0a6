#pragma once

#include "core/run/engine.h"
#include "core/samples/sample_set.h"

namespace lowerdeck {

// Runs each stream from its start to the last of these samples, and feeds the graph's outputs back
// to its state inputs. The engine gives the graph's outputs.
Result<StateTrack> carryStates(const Graph& graph, const Engine& engine, const SampleSet& samples,
                               const Task& task);

// One of the samples, with `states` in place of its own, as a conversion of their graph takes it.
std::vector<Tensor> inputsFor(const Graph& graph, const SampleSet& samples,
                              std::vector<Tensor> inputs, const States& states);

}  // namespace lowerdeck
