#pragma once

#include <QWidget>

class QCustomPlot;
class QLabel;

namespace lowerdeck {

// A QCustomPlot in the theme's colours, with a readout that follows the pointer. Its context
// menu exports it.
class Plot : public QWidget {
  Q_OBJECT

 public:
  // What the readout says now; empty while it is hidden.
  QString readout() const { return readoutText_; }

  QSize sizeHint() const override { return {240, 160}; }

 protected:
  explicit Plot(QWidget* parent);

  QCustomPlot& plot() const { return *plot_; }
  void hideReadout();
  void showReadout(QPoint position, const QString& text);

  bool event(QEvent* event) override;
  bool eventFilter(QObject* watched, QEvent* event) override;

 private:
  virtual QString hoverTextAt(QPoint position) const = 0;
  virtual QString csv() const = 0;
  virtual void clickAt(QPoint /*position*/) {}
  // An arrow key moves to the next bar or cell, and picks it as a click would.
  virtual void moveBy(QPoint /*step*/, Qt::KeyboardModifiers /*modifiers*/) {}

  void styleFrame();
  QByteArray contentsAs(const QString& format) const;

  QCustomPlot* plot_;
  QLabel* readout_;
  QString readoutText_;
  QPoint pressedAt_;
};

}  // namespace lowerdeck
