#pragma once

class QAction;
class QEvent;
class QWidget;

namespace lowerdeck {

// For the event() of a widget that moves about with the arrow keys, Home and End: while it has the
// focus, these are its own and not the window's shortcuts. True if the event was about that.
bool claimsMovementKey(QEvent& event);

// Copies from whatever has the focus: the selected text or cells, or else all of a small table.
QAction* makeCopyAction(QWidget* owner);

// What the Tab key does in a window: it moves the focus in reading order, panel by panel. Qt's own
// order is that of construction, and passes over whatever lies beside a focus proxy.
bool moveTabFocus(QWidget& window, bool forwards);

// Draws a ring inside a widget until it loses the focus. Buttons and fields have their own.
void showFocusRing(QWidget& widget);

}  // namespace lowerdeck
