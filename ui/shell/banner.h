#pragma once

#include <QFrame>
#include <functional>
#include <vector>

class QHBoxLayout;
class QPushButton;

namespace lowerdeck {

class Document;
class PlainLabel;
struct Problem;

// Says what stops the conversion, and offers the ways out. It is hidden while all is well.
class Banner : public QFrame {
  Q_OBJECT

 public:
  explicit Banner(Document& document, QWidget* parent = nullptr);

  QString text() const;

 signals:
  void optionsRequested();
  void samplesRequested();
  void stepsRequested();

 private:
  void refresh();
  void showProblem(const Problem& problem);
  void showBlockers();
  void showFailedCheck();
  void say(const QString& text);
  void offer(const QString& text, const std::function<void()>& action);

  Document& document_;
  QHBoxLayout* row_;
  PlainLabel* text_;
  std::vector<QPushButton*> buttons_;
};

}  // namespace lowerdeck
