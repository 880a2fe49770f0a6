#pragma once

#include "core/edit/draft.h"
#include "core/edit/edit.h"
#include "core/rewrite/timeline.h"

// Each changes the draft and finishes it, or fails with the reason for refusing.
namespace lowerdeck::edit {

Result<Patch> carryOut(Draft& draft, const RenameNode& edit);
Result<Patch> carryOut(Draft& draft, const RenameTensor& edit);
Result<Patch> carryOut(Draft& draft, const SetMetadata& edit);

Result<Patch> carryOut(Draft& draft, const SetInputShapes& edit);
Result<Patch> carryOut(Draft& draft, const Cut& edit);
Result<Patch> carryOut(Draft& draft, const AddOutput& edit);
Result<Patch> carryOut(Draft& draft, const RemoveOutput& edit);

Result<Patch> carryOut(Draft& draft, const SetAttributes& edit);
Result<Patch> carryOut(Draft& draft, const DeleteNode& edit);
Result<Patch> carryOut(Draft& draft, const BypassNode& edit);
Result<Patch> carryOut(Draft& draft, const Reconnect& edit);

Result<Patch> carryOut(Draft& draft, const InsertNode& edit);
Result<Patch> carryOut(Draft& draft, const BakePreprocessing& edit);

Result<Patch> carryOut(Draft& draft, const SetValues& edit);
Result<Patch> carryOut(Draft& draft, const ReplaceConstant& edit);

// The draft is of the timeline's result. Weights are rounded anew from the floats that it knows.
Result<Patch> carryOut(Draft& draft, const SetScale& edit, const Timeline& timeline);

}  // namespace lowerdeck::edit
