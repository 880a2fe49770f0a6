#pragma once

class QMenuBar;

namespace lowerdeck {

// Opens a list of the keys: those in the menus, and those that work inside one panel.
void showShortcutList(const QMenuBar& menus);

}  // namespace lowerdeck
