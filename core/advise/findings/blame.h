#pragma once

#include "core/advise/findings/screening.h"

namespace lowerdeck::findings {

// Runs the `chosen` samples with each suspect's part alone and without it, and sets its blame. Each
// output counts by its error relative to its own signal.
Result<void> measureBlame(const Screening& screening, const MixedEngine& engine,
                          const SampleSet& samples, const Ints& chosen,
                          std::vector<Suspect>& suspects, const Task& task);

}  // namespace lowerdeck::findings
