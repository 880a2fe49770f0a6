#pragma once

#include <QWidget>

#include "ui/panels/diff/diff_list_model.h"
#include "ui/theme/choice_box.h"

class QTreeView;

namespace lowerdeck {

class BarPlot;
class DiffDetails;
class JobRunner;
class PanePair;

// Two files: the list of what differs, both graphs on one camera, and the details of one node.
class DiffView : public QWidget {
  Q_OBJECT

 public:
  explicit DiffView(JobRunner& jobs, QWidget* parent = nullptr);

  // It selects the first node whose result differs, or else the first that differs itself.
  void showReport(DiffReport report);

 private:
  void fillList();
  void plotErrors();
  void selectEntry(std::optional<size_t> entry);
  void selectNode(NodeId node);

  DiffReport report_;
  std::optional<size_t> selected_;
  DiffListModel* model_;
  ChoiceBox<DiffListModel::Filter>* filter_;
  QTreeView* list_;
  PanePair* panes_;
  DiffDetails* details_;
  BarPlot* errors_;
  std::vector<size_t> plotted_;  // The entry of each bar.
};

}  // namespace lowerdeck
