#pragma once

#include <QString>
#include <string>
#include <vector>

class QWidget;

namespace lowerdeck {

// Opens a box over the window and returns at once. The texts are plain, and can be selected.
void showMessage(QWidget* window, const QString& title, const QString& message);
void showList(QWidget* window, const QString& title, const std::vector<std::string>& items);

}  // namespace lowerdeck
