#pragma once

#include <QWidget>

#include "core/measure/views/overview.h"
#include "core/measure/views/sample_view.h"
#include "ui/panels/compare/serial_lane.h"

namespace lowerdeck {

class BarPlot;
class ConfusionTable;
class CurvePlot;
class Document;
class EmptyState;
class PictureGrid;
class SectionHeader;
class TextTable;
struct Evaluation;

// The document's sample as its task shows it: answers, boxes, masks, pictures or curves. It works
// only while it is on show, and keeps what it has until the next evaluation is there.
class TaskPanel : public QWidget {
  Q_OBJECT

 public:
  explicit TaskPanel(Document& document, QWidget* parent = nullptr);

 protected:
  void showEvent(QShowEvent* event) override;

 private:
  void follow();
  void showOverview();
  void showScores();
  void showCurves(const FrameCurves& curves);
  void showView(SampleView view);
  void showMessage(const QString& message);

  Document& document_;
  std::shared_ptr<const Evaluation> evaluation_;
  Ints frames_;  // The sample of each frame of the curves.
  SectionHeader* header_;
  EmptyState* message_;
  PictureGrid* pictures_;
  TextTable* table_;
  CurvePlot* curves_;
  SectionHeader* overviewHeader_;
  ConfusionTable* confusion_;
  BarPlot* scores_;
  SerialLane lane_;
};

}  // namespace lowerdeck
