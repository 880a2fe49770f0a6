#pragma once

#include <QWidget>

namespace lowerdeck {

class Document;
class PointPlot;
class TextTable;

// The figures of every recipe that was tried, as a plot and a table. A click returns to one.
class RunsPanel : public QWidget {
  Q_OBJECT

 public:
  explicit RunsPanel(Document& document, QWidget* parent = nullptr);

 private:
  void showRuns();
  void returnTo(int run);

  Document& document_;
  PointPlot* plot_;
  TextTable* table_;
  std::vector<int> plotted_;  // The run of each point.
};

}  // namespace lowerdeck
