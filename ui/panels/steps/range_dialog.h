#pragma once

#include <QDialog>

class QBoxLayout;
class QSpinBox;

namespace lowerdeck {

class Document;

// Asks for two points of the timeline, and shows the graph at both.
class RangeDialog : public QDialog {
  Q_OBJECT

 public:
  RangeDialog(Document& document, QWidget* parent);

 private:
  // A number of steps, with the ends of the passes as short cuts.
  QSpinBox* addPoint(QBoxLayout& column, const QString& name, int64_t state);

  Document& document_;
};

}  // namespace lowerdeck
