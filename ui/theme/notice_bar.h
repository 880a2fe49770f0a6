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
  explicit NoticeBar(const QString& name, QWidget* parent = nullptr);

  QString text() const;

  // Replaces the message and its buttons, and shows the bar. A long text is cut short.
  void say(const QString& mark, theme::Color color, const QString& text);
  void warn(const QString& text) { say("▲", theme::kWarning, text); }
  void offer(const QString& text, const std::function<void()>& action);
  void offerHiding(const QString& text = "Dismiss");

 protected:
  static constexpr int kMostCharacters = 400;

 private:
  QHBoxLayout* row_;
  PlainLabel* mark_;
  PlainLabel* text_;
  std::vector<QPushButton*> buttons_;
};

}  // namespace lowerdeck
