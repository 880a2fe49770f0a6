#pragma once

#include <QFrame>
#include <functional>
#include <vector>

#include "ui/theme/theme.h"

class QHBoxLayout;
class QPushButton;

namespace lowerdeck {

class PlainLabel;

// A strip across the window with one message and the ways to answer it. It starts hidden.
class NoticeBar : public QFrame {
  Q_OBJECT

 public:
  explicit NoticeBar(const QString& name);

  QString text() const;

 protected:
  // Replaces the message and its buttons, and shows the bar.
  void say(const QString& mark, theme::Color color, const QString& text);
  // A button that hides the bar and then acts.
  void offer(const QString& text, const std::function<void()>& action = {});

 private:
  QHBoxLayout* row_;
  PlainLabel* mark_;
  PlainLabel* text_;
  std::vector<QPushButton*> buttons_;
};

}  // namespace lowerdeck
