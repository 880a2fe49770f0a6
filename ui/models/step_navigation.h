#pragma once

#include <optional>

#include "ui/state/cursor.h"

namespace lowerdeck {

// The step that leads to graphAt(state), or the source.
Cursor cursorEndingAt(int64_t state);

// The index of the cursor's pass; -1 on the source.
int64_t passIndexOf(const Timeline& timeline, const Cursor& cursor);

// The state from which the next step is looked for. A pass comes just before its first step.
int64_t stateAhead(const Cursor& cursor);

// Each gives null where there is nowhere to go.
std::optional<Cursor> previousStep(const Timeline& timeline, const Cursor& cursor);
std::optional<Cursor> nextStep(const Timeline& timeline, const Cursor& cursor);
std::optional<Cursor> previousPass(const Timeline& timeline, const Cursor& cursor);
std::optional<Cursor> nextPass(const Timeline& timeline, const Cursor& cursor);
std::optional<Cursor> backToSource(const Timeline& timeline, const Cursor& cursor);
std::optional<Cursor> lastStep(const Timeline& timeline, const Cursor& cursor);

// The same, past any housekeeping.
std::optional<Cursor> previousMainStep(const Timeline& timeline, const Cursor& cursor);
std::optional<Cursor> nextMainStep(const Timeline& timeline, const Cursor& cursor);

// From one cursor to another, with all that both show.
Cursor spanOf(const Cursor& one, const Cursor& other);

}  // namespace lowerdeck
