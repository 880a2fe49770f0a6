#pragma once

#include <QWidget>

namespace lowerdeck {

class Document;

// Pales its parent and labels it for as long as the results on show are those of an earlier recipe.
// Clicks go through it.
class StaleVeil : public QWidget {
  Q_OBJECT

 public:
  StaleVeil(const Document& document, QWidget* parent);

 protected:
  bool eventFilter(QObject* watched, QEvent* event) override;
  void paintEvent(QPaintEvent* event) override;
};

}  // namespace lowerdeck
