#include "core/edit/edit.h"

namespace lowerdeck {

EditStage stageOf(const Edit& edit) {
  if (holds_alternative<edit::SetScale>(edit)) return EditStage::Scales;
  const bool skips =
      holds_alternative<edit::SkipPass>(edit) || holds_alternative<edit::SkipRule>(edit);
  return skips ? EditStage::Passes : EditStage::Source;
}

bool changesOnlyLabels(const Edit& edit) {
  return holds_alternative<edit::RenameNode>(edit) || holds_alternative<edit::SetMetadata>(edit);
}

}  // namespace lowerdeck
