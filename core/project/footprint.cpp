#include "core/project/footprint.h"
#include "core/project/export.h"
#include "core/rules/lower/blockers.h"

namespace lowerdeck {

Result<Footprint> footprintOf(const Conversion& conversion) {
  const std::string file = TRY(exportBytes(conversion, ModelFormat::Tflite));
  return Footprint{std::ssize(file), arenaOf(conversion)};
}

std::optional<ArenaEstimate> arenaOf(const Conversion& conversion) {
  if (!findBlockers(conversion.timeline, Target::Micro).empty()) return std::nullopt;
  return estimateArena(conversion.timeline.result());
}

}  // namespace lowerdeck
