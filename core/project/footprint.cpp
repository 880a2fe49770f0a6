#include "core/project/footprint.h"
#include "core/project/export.h"

namespace lowerdeck {

Result<Footprint> footprintOf(const Conversion& conversion) {
  const std::string file = TRY(exportBytes(conversion, conversion.recipe.deviceFormat()));
  return Footprint{std::ssize(file), arenaOf(conversion)};
}

std::optional<ArenaEstimate> arenaOf(const Conversion& conversion) {
  const Target target = microcontrollerTarget();
  if (conversion.recipe.deviceFormat() != target->backend().format() ||
      !target->backend().findBlockers(conversion.timeline, target).empty())
    return std::nullopt;
  return target->backend().estimateArena(conversion.timeline.result());
}

}  // namespace lowerdeck
