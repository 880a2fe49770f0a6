#pragma once

#include <array>

class QAction;

namespace lowerdeck {

enum class Workspace { Steps, Quantization, Compare };

enum class Menu { File, Edit, View, Step, Tools, Help };

// Who greys an action out.
enum class Enabled {
  WithModel,  // The window does, while no model is open.
  ByItself,
};

// The commands that are both in a menu and on the tool bar.
struct Actions {
  QAction* open = nullptr;
  QAction* undo = nullptr;
  QAction* redo = nullptr;
  std::array<QAction*, 3> workspaces{};  // By Workspace.
  QAction* samples = nullptr;
  QAction* options = nullptr;
  QAction* exportModel = nullptr;
};

}  // namespace lowerdeck
