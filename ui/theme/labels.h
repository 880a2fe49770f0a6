#pragma once

#include <QLabel>

#include "ui/theme/theme.h"

namespace lowerdeck {

// Plain text, so that a name from a user's file is never read as markup.
class PlainLabel : public QLabel {
  Q_OBJECT

 public:
  explicit PlainLabel(const QString& text = {}, const QFont& font = theme::bodyFont(),
                      theme::Color color = theme::kText, QWidget* parent = nullptr);

  void setColor(theme::Color color);

 private:
  void restyle();

  theme::Color color_;
};

// One line that gives way when there is no room. It then has the whole text as its tooltip.
class ElidedLabel : public PlainLabel {
  Q_OBJECT

 public:
  using PlainLabel::PlainLabel;

  QSize minimumSizeHint() const override;

 protected:
  bool event(QEvent* event) override;
  void paintEvent(QPaintEvent* event) override;
};

// Fills a panel that has nothing to show, and says what to do next.
class EmptyState : public PlainLabel {
  Q_OBJECT

 public:
  explicit EmptyState(const QString& text = {}, QWidget* parent = nullptr);
};

}  // namespace lowerdeck
