#pragma once

#include "ui/panels/edit/editor.h"

class QMenu;

namespace lowerdeck {

class StepList;

// What can be switched off at a step or a pass, and what can be switched on again there. At the
// step of an edit, that edit can be removed.
void addSkipActions(QMenu& menu, Editor& editor, const Cursor& cursor);

// Gives each row of the list a context menu of those.
void offerSkipsIn(StepList& list, Editor& editor);

}  // namespace lowerdeck
