#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "core/base/task.h"
#include "core/rewrite/timeline.h"
#include "core/run/engine.h"

namespace lowerdeck {

enum class Verdict { Unchecked, Passed, Failed, Lossy };
std::string_view nameOf(Verdict verdict);  // "unchecked", "passed", "failed", "lossy"

struct StepCheck {
  Verdict verdict = Verdict::Unchecked;
  std::string detail;  // "Same result: largest difference 2.4e-07 on seeded inputs."
  double sqnrDb = 0;   // For a lossy step.
};

// Runs the patch's region before and after. Each result passes within 1e-4 of its largest value,
// or for 16-bit floats within their precision. Plain integers must be equal. It prefers `captured`
// activations to seeded inputs.
StepCheck checkStep(const Timeline& timeline, int64_t index, const Captured& captured = {});

// One check for each step. Fails only when it is cancelled.
Result<std::vector<StepCheck>> checkSteps(const Timeline& timeline, const Captured& captured,
                                          const Task& task);

}  // namespace lowerdeck
