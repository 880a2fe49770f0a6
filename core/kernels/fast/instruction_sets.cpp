#include "core/kernels/fast/instruction_sets.h"

#include <hwy/targets.h>

#include "core/base/result.h"
#include "core/kernels/fast/product_loops.h"

namespace lowerdeck::kernels::fast {
namespace {

const std::vector<int64_t>& availableTargets() {
  static const std::vector<int64_t> targets = hwy::SupportedAndGeneratedTargets();
  return targets;
}

}  // namespace

const std::vector<std::string>& instructionSets() {
  static const std::vector<std::string> names = [] {
    std::vector<std::string> list(availableTargets().size());
    std::ranges::transform(availableTargets(), list.begin(), hwy::TargetName);
    return list;
  }();
  return names;
}

void useInstructionSet(const std::string& name) {
  const auto found = std::ranges::find(instructionSets(), name);
  CHECK(found != instructionSets().end());
  hwy::SetSupportedTargetsForTest(availableTargets()[found - instructionSets().begin()]);
}

int64_t multiplyAtPeak(int64_t rounds) { return productLoops().multiplyAtPeak(rounds); }

}  // namespace lowerdeck::kernels::fast
