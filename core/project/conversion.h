#pragma once

#include <memory>
#include <string>
#include <vector>

#include <set>
#include "core/backend/blocker.h"
#include "core/measure/fidelity.h"
#include "core/project/recipe.h"
#include "core/quant/calibration.h"
#include "core/quant/fitting/fitted_layer.h"
#include "core/quant/scheme_request.h"
#include "core/quant/widening/widening.h"
#include "core/rewrite/timeline.h"
#include "core/run/checks/step_check.h"

namespace lowerdeck {

class DiskCache;

// What a conversion does unasked to win back accuracy.
struct Repairs {
  std::vector<Widening> widenings;
  std::vector<Fix> fixes;
};

// What a recipe makes of a source graph. The functions below never change one; share it as const.
struct Conversion {
  Recipe recipe;
  Timeline timeline;
  int64_t floatSteps = 0;  // The steps before the Quantize pass.
  Graph floatGraph;        // The graph after them.
  SchemeRequest schemes;   // What the recipe asks of its nodes.
  std::vector<Blocker> blockers;
  std::vector<std::string> notes;
  std::shared_ptr<const Calibration> calibration;  // Of floatGraph; null unless samples were run.
  std::vector<EditRecord> edits;                   // One for each of the recipe's.
  // These stop only the writing of a .tflite: the model still runs, and can be compared.
  std::vector<Blocker> writeBlockers;
  Repairs repairs;       // Those that were made.
  Repairs triedRepairs;  // Those that were asked for. With `fits` they make it again.
  FittedLayers fits;
  std::set<NodeId> floatMuls;        // Equalizing added them.
  std::optional<Fidelity> fidelity;  // If choosing the repairs measured this very result.
  std::shared_ptr<DiskCache> cache;  // For what is computed from samples; may be null.

  bool isQuantized() const;  // The Quantize pass has run.
  // The recipe asks for the Quantize pass and the model can have it, but it has not run.
  bool awaitsQuantization() const;
};

// The graph of a file that the options mean: the signature, and whether its batch can be set.
Result<Graph> viewFor(const Graph& model, const PassOptions& options);

// The first stage: the float passes. A model that cannot be lowered still gives a conversion, with
// blockers. A source that is lowered for the target already gives one with no steps. From an
// `earlier` conversion of the same source it takes the edits and passes that the recipe leaves as
// they were.
Result<Conversion> convertFloat(const Graph& source, const Recipe& recipe, const Task& task,
                                const Conversion* earlier = nullptr);

// The second stage: calibration, repairs and the Quantize pass. It gives a copy of its argument
// unless that awaits quantization, and fails if samples are needed and the recipe names none. Given
// the `earlier` calibration of the same source and a recipe that calibrates alike, it runs no
// samples, and hands that one on even if its own scheme does not need it. Given `samples`, it
// learns from those in place of the recipe's calibration data.
Result<Conversion> quantizeConversion(const Conversion& lowered, const Task& task,
                                      std::shared_ptr<const Calibration> earlier = nullptr,
                                      const SampleSet* samples = nullptr);

// Whether both give the same float graph and run the same samples through it. The scheme, the range
// method, the overrides and all fixes but the splitting of outputs play no part.
bool calibratesAlike(const Recipe& first, const Recipe& second);

// Both stages. To go on from an earlier result, see Pipeline.
Result<Conversion> convert(const Graph& source, const Recipe& recipe, const Task& task);

// One check for each step, on the activations of the recipe's first sample if it has samples.
Result<std::vector<StepCheck>> checkConversion(const Conversion& conversion, const Task& task);

}  // namespace lowerdeck
