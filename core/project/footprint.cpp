#include "core/project/footprint.h"
#include <cmath>
#include "core/project/export.h"
#include "core/project/quantization_stage.h"
#include "core/quant/node_cost.h"

namespace lowerdeck {

Result<Footprint> footprintOf(const Conversion& conversion) {
  const std::string file = TRY(exportBytes(conversion, conversion.recipe.deviceFormat()));
  return Footprint{std::ssize(file), arenaOf(conversion), relativeTimeOf(conversion)};
}

std::optional<ArenaEstimate> arenaOf(const Conversion& conversion) {
  const Target target = microcontrollerTarget();
  if (conversion.recipe.deviceFormat() != target->backend().format() ||
      !target->backend().findBlockers(conversion.timeline, target).empty())
    return std::nullopt;
  return target->backend().estimateArena(conversion.timeline.result(), BoardKernels::Host);
}

std::string nameInArena(const Graph& graph, const ArenaTensor& tensor) {
  return tensor.value == ValueId::None ? "scratch" : graph.value(tensor.value).name;
}

double relativeTimeOf(const Conversion& conversion) {
  const Target target = conversion.recipe.passes.target;
  return timeOf(conversion.timeline.result(), target) /
         timeOf(unfixedGraphOf(conversion), target, /*asIfAllTaken=*/true);
}

double decibelsForTime(double before, double after) {
  constexpr double kPerDoubling = 6;  // One more bit.
  return kPerDoubling * std::log2(std::max(after / before, 1.0));
}

}  // namespace lowerdeck
