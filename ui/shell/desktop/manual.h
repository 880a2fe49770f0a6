#pragma once

class QWidget;

namespace lowerdeck {

// Opens a window with the pages that were installed beside the program.
void showManual(QWidget* parent);

}  // namespace lowerdeck
