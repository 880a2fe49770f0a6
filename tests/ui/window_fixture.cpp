#include "tests/ui/window_fixture.h"

#include <QComboBox>
#include <QFileDialog>
#include <QLabel>
#include <QLineEdit>
#include <QProcess>

#include "core/base/files.h"
#include "ui/shell/settle.h"

namespace lowerdeck::test {
namespace {

constexpr int kHangMs = 600'000;

QWidget& childAt(QWidget& widget, QPoint position) {
  QWidget* child = widget.childAt(position);
  return child ? *child : widget;
}

void activate(QWidget& window) {
  CHECK(QTest::qWaitForWindowExposed(&window));
  window.activateWindow();
  CHECK(QTest::qWaitForWindowActive(&window));
}

void retype(QLineEdit& field, const std::string& text) {
  CHECK(field.isEnabled());
  activate(*field.window());
  field.setFocus();
  QTest::keyClick(&field, Qt::Key_A, Qt::ControlModifier);
  QTest::keyClick(&field, Qt::Key_Delete);
  QTest::keyClicks(&field, QString::fromStdString(text));
}

}  // namespace

std::filesystem::path demoPath(const std::string& name) {
  return std::filesystem::path(LOWERDECK_SOURCE_DIR) / "resources/demo" / name;
}

void waitUntil(const std::function<bool()>& condition) {
  CHECK(QTest::qWaitFor(condition, kHangMs));
}

ProgramRun runProgram(const QString& name, const std::vector<std::string>& arguments) {
  QStringList words;
  for (const std::string& argument : arguments) words << QString::fromStdString(argument);
  QProcess process;
  process.start(QApplication::applicationDirPath() + '/' + name, words);
  CHECK(process.waitForFinished(kHangMs) && process.exitStatus() == QProcess::NormalExit);
  return {process.exitCode(), process.readAllStandardOutput().toStdString(),
          process.readAllStandardError().toStdString()};
}

WindowTest::WindowTest(int threads) : document_(threads), window_(document_) {
  window_.show();
  CHECK(QTest::qWaitForWindowExposed(&window_));
}

void WindowTest::open(const std::filesystem::path& path) {
  document_.open(path);
  settle();
  CHECK(document_.isOpen());
}

std::filesystem::path WindowTest::writeModel(const std::string& name,
                                             const std::string& text) const {
  must(writeFileAtomically(scratch_ / name, onnxBytesFromText(text)));
  return scratch_ / name;
}

void WindowTest::settle() { lowerdeck::settle(window_, document_); }

QWidget& WindowTest::front() {
  QWidget* dialog = QApplication::activeModalWidget();
  return dialog ? *dialog : window_;
}

QAbstractButton& WindowTest::button(const QString& name) {
  for (QAbstractButton* button : front().findChildren<QAbstractButton*>()) {
    const bool named = button->text().remove('&') == name || button->accessibleName() == name;
    if (named && button->isVisible()) return *button;
  }
  throw std::runtime_error("No visible button is named '" + name.toStdString() + "'.");
}

std::string WindowTest::visibleText() {
  std::string text;
  for (const QLabel* label : front().findChildren<QLabel*>()) {
    if (label->isVisible()) text += label->text().toStdString() + '\n';
  }
  return text;
}

void WindowTest::click(const QString& buttonName) {
  QAbstractButton& target = button(buttonName);
  CHECK(target.isEnabled());
  QTest::mouseClick(&target, Qt::LeftButton);
}

void WindowTest::clickRow(QAbstractItemView& view, const QModelIndex& index) {
  CHECK(index.isValid());
  view.scrollTo(index);
  QTest::mouseClick(view.viewport(), Qt::LeftButton, {}, view.visualRect(index).center());
}

void WindowTest::clickEntry(QMenu& menu, QAction& entry) {
  // Later versions of Qt take a click for the one that opened the menu, until the mouse has moved.
  constexpr int kMoves = 8;
  const QPoint centre = menu.actionGeometry(&entry).center();
  for (int move = 0; move < kMoves; ++move) hoverAt(menu, centre + QPoint(kMoves - move, 0));
  QTest::mouseClick(&menu, Qt::LeftButton, {}, centre);
}

void WindowTest::clickAt(QWidget& widget, QPoint position) {
  QWidget& target = childAt(widget, position);
  QTest::mouseClick(&target, Qt::LeftButton, {}, target.mapFrom(&widget, position));
}

void WindowTest::hoverAt(QWidget& widget, QPoint position) {
  QWidget& target = childAt(widget, position);
  QMouseEvent move(QEvent::MouseMove, target.mapFrom(&widget, position),
                   widget.mapToGlobal(position), Qt::NoButton, Qt::NoButton, Qt::NoModifier);
  QApplication::sendEvent(&target, &move);
}

void WindowTest::drag(QWidget& widget, QPoint from, QPoint to) {
  QWidget& target = childAt(widget, from);
  QTest::mousePress(&target, Qt::LeftButton, {}, target.mapFrom(&widget, from));
  QMouseEvent move(QEvent::MouseMove, target.mapFrom(&widget, to), widget.mapToGlobal(to),
                   Qt::NoButton, Qt::LeftButton, Qt::NoModifier);
  QApplication::sendEvent(&target, &move);
  QTest::mouseRelease(&target, Qt::LeftButton, {}, target.mapFrom(&widget, to));
}

void WindowTest::turnWheelAt(QWidget& widget, QPoint position, int notches) {
  QWidget& target = childAt(widget, position);
  QWheelEvent turn(target.mapFrom(&widget, position), widget.mapToGlobal(position), {},
                   {0, notches * QWheelEvent::DefaultDeltasPerStep}, Qt::NoButton, Qt::NoModifier,
                   Qt::NoScrollPhase, false);
  QApplication::sendEvent(&target, &turn);
}

void WindowTest::press(const QKeySequence& keys) {
  QWidget& target = front();
  activate(target);
  QTest::keySequence(target.focusWidget() ? target.focusWidget() : &target, keys);
}

void WindowTest::type(const QString& fieldName, const std::string& text) {
  retype(find<QLineEdit>(fieldName), text);
}

void WindowTest::choose(const QString& comboName, const QString& entry) {
  auto& combo = find<QComboBox>(comboName);
  const int row = combo.findText(entry);
  CHECK(row >= 0 && combo.isEnabled());
  QTest::keyClick(&combo, Qt::Key_Space);
  QTest::keyClick(combo.view(), Qt::Key_Home);
  for (int i = 0; i < row && combo.view()->currentIndex().row() < row; ++i) {
    QTest::keyClick(combo.view(), Qt::Key_Down);
  }
  CHECK(combo.view()->currentIndex().row() == row);
  QTest::keyClick(combo.view(), Qt::Key_Return);
}

void WindowTest::answerFileDialog(const std::filesystem::path& path) {
  auto* dialog = qobject_cast<QFileDialog*>(&front());
  CHECK(dialog != nullptr);
  auto* name = dialog->findChild<QLineEdit*>("fileNameEdit");
  // The list of completions opens whenever its folder has been read, and then takes the keys.
  name->setCompleter(nullptr);
  for (QAbstractItemView* view : dialog->findChildren<QAbstractItemView*>()) view->clearSelection();
  name->setText(QString::fromStdString(path.string()));
  QMetaObject::invokeMethod(dialog, "accept");
  if (dialog->isVisible())
    throw std::runtime_error("The file dialog does not accept " + path.string());
}

}  // namespace lowerdeck::test
