#pragma once

class QWidget;

namespace lowerdeck {

// Makes `rows`, a widget in the dialog's box layout, scroll if the dialog would not fit its window.
void scrollIfTooTall(QWidget& dialog, QWidget& rows);

}  // namespace lowerdeck
