#pragma once

#include <map>
#include <vector>

#include "core/backends/backends.h"
#include "core/measure/readouts.h"
#include "core/project/conversion.h"
#include "core/run/checks/step_check.h"
#include "core/samples/sample_set.h"

namespace lowerdeck {

// Errors to put into a model that otherwise has next to none.
struct Perturbation {
  std::map<ValueId, QuantParams> int8Values;  // Values of the float graph, rounded to these codes.
  NodeId int4Layer = NodeId::None;            // Its weights are rounded to 15 levels.
};

// A conversion's float graph with int16 activations, or float ones where the backend has no int16.
// In int8 any change rounds all later layers anew, and that noise hides its effect; here the effect
// stands alone.
class SensitivityAnalysis {
 public:
  // For a conversion that was calibrated.
  static Result<SensitivityAnalysis> create(const Conversion& conversion, const Task& task);

  // For each perturbation and each of up to `mostSamples` samples, noise over signal at the logits.
  // It takes fewer samples where there is much to run. Only what follows a perturbation runs again.
  Result<std::vector<std::vector<double>>> measure(std::span<const Perturbation> perturbations,
                                                   const SampleSet& samples, int64_t mostSamples,
                                                   const Task& task) const;
  // How many samples that takes.
  int64_t affordableSamples(int64_t perturbations, int64_t most) const;

 private:
  SensitivityAnalysis(Graph floatGraph, Graph graph);

  Result<Readouts> runPerturbed(const Captured& baseline, const Perturbation& perturbation) const;
  Result<std::vector<Tensor>> runWithInt4(const Node& layer, std::span<const Tensor> inputs) const;
  ValueId originOf(const Node& node, size_t output) const;

  Graph floatGraph_;
  Graph graph_;
  std::vector<const Node*> order_;
  ReadoutReader reader_;
  std::vector<ValueIds> lastUses_;  // In that order, without the values that are read out.
  Engine engine_;
};

// How a quantized conversion holds a value of its float graph, where its producer (or for an input,
// its QUANTIZE) gives int8.
std::map<ValueId, QuantParams> int8CodingsOf(const Conversion& conversion);

}  // namespace lowerdeck
