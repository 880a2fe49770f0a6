#pragma once

#include <gtest/gtest.h>

#include <QAbstractButton>
#include <QAbstractItemView>
#include <QApplication>
#include <QMenu>
#include <QTest>

#include "tests/support/graphs.h"
#include "ui/shell/main_window.h"
#include "ui/state/document.h"

// NOLINTNEXTLINE(readability-identifier-naming)
inline void PrintTo(const QString& text, std::ostream* out) { *out << text.toStdString(); }

namespace lowerdeck::test {

// A file or folder of resources/demo.
std::filesystem::path demoPath(const std::string& name = "fashion.recipe.json");

// Handles events until the condition holds. The time limit only keeps a hang from lasting.
void waitUntil(const std::function<bool()>& condition);

struct ProgramRun {
  int status = -1;
  std::string output;
  std::string errors;
};
// Runs a program of build/bin to its end.
ProgramRun runProgram(const QString& name, const std::vector<std::string>& arguments);

// A real window on a real display. Everything here acts as a user does, and throws if a user
// could not.
class WindowTest : public testing::Test {
 protected:
  explicit WindowTest(int threads = 0);

  // Both wait until all the work is done.
  void open(const std::filesystem::path& path);
  void openDemo() { open(demoPath()); }
  // A file in the scratch folder, from ONNX's text syntax.
  std::filesystem::path writeModel(const std::string& name, const std::string& text) const;
  void settle();

  // The dialog on top, or else the window.
  QWidget& front();
  // The visible widget of front() with this accessible name; without one, the first of its type.
  template <class T>
  T& find(const QString& name = {}) {
    for (T* widget : front().findChildren<T*>()) {
      if (widget->isVisible() && (name.isEmpty() || widget->accessibleName() == name))
        return *widget;
    }
    throw std::runtime_error("No visible widget is named '" + name.toStdString() + "'.");
  }
  // By its text or its accessible name.
  QAbstractButton& button(const QString& name);
  // The texts of the visible labels of front(), one on each line.
  std::string visibleText();

  void click(const QString& buttonName);
  void clickRow(QAbstractItemView& view, const QModelIndex& index);
  // The point is in the widget; the event goes to whichever child is there.
  void clickEntry(QMenu& menu, QAction& entry);
  void clickAt(QWidget& widget, QPoint position);
  void hoverAt(QWidget& widget, QPoint position);
  void drag(QWidget& widget, QPoint from, QPoint to);
  void turnWheelAt(QWidget& widget, QPoint position, int notches);
  void press(const QKeySequence& keys);
  // Replaces the text of a line edit.
  void type(const QString& fieldName, const std::string& text);
  void choose(const QString& comboName, const QString& entry);
  void answerFileDialog(const std::filesystem::path& path);

  ScratchFolder scratch_;
  Document document_;
  MainWindow window_;
};

}  // namespace lowerdeck::test
