#include "ui/panels/diff/diff_view.h"

#include <QHeaderView>
#include <QTreeView>

#include "core/diff/diff_timeline.h"
#include "ui/canvas/pane_pair.h"
#include "ui/panels/diff/diff_details.h"
#include "ui/plots/bar_plot.h"
#include "ui/theme/section_header.h"
#include "ui/theme/text.h"
#include "ui/theme/theme.h"

namespace lowerdeck {

DiffView::DiffView(JobRunner& jobs, QWidget* parent)
    : QWidget(parent),
      model_(new DiffListModel(this)),
      filter_(new ChoiceBox<DiffListModel::Filter>(
          "Nodes to list", {{"Differences", DiffListModel::Filter::Differences},
                            {"With rounding", DiffListModel::Filter::WithRounding},
                            {"All", DiffListModel::Filter::All}})),
      list_(new QTreeView),
      panes_(new PanePair(jobs)),
      details_(new DiffDetails),
      errors_(new BarPlot) {
  theme::makeFlat(*list_);
  list_->setAccessibleName("Differences");
  list_->setModel(model_);
  list_->setHeaderHidden(true);
  list_->header()->setSectionResizeMode(0, QHeaderView::Stretch);
  list_->header()->setSectionResizeMode(1, QHeaderView::ResizeToContents);
  auto* header = new SectionHeader("Nodes");
  header->addControl(filter_);
  errors_->setAccessibleName("Error per layer");
  errors_->setFixedHeight(130);
  QWidget* errors = stackOf(
      {new SectionHeader("Error per layer", "the second file against the first, accumulated"),
       errors_});
  errors->hide();
  panes_->setSizePolicy(QSizePolicy::Expanding, QSizePolicy::Expanding);
  fillWith(*this, columnsOf(stackOf({header, list_}), stackOf({panes_, errors}),
                            stackOf({new SectionHeader("Details"), details_})));
  setFocusProxy(list_);

  connect(filter_, &QComboBox::currentIndexChanged, this, &DiffView::fillList);
  connect(errors_, &BarPlot::clicked, this, [this](int bar) { selectEntry(plotted_[bar]); });
  connect(panes_, &PanePair::picked, this, &DiffView::selectNode);
  connect(list_->selectionModel(), &QItemSelectionModel::selectionChanged, this,
          [this](const QItemSelection& rows) {
            if (!rows.isEmpty()) selectEntry(model_->entryAt(rows.front().topLeft()));
          });
}

void DiffView::showReport(DiffReport report) {
  const bool isNew = report.timeline != report_.timeline;
  report_ = std::move(report);
  selected_.reset();
  fillList();
  plotErrors();
  if (isNew) panes_->clear();
  if (isNew && report_.diff) {
    panes_->showStates(report_.timeline, 0, 1);
    panes_->setTitles("First: " + qText(report_.diff->firstPath.filename().string()),
                      "Second: " + qText(report_.diff->secondPath.filename().string()));
  }
  if (report_.parting && report_.parting->entry) return selectEntry(report_.parting->entry);
  if (model_->rowCount() > 0) return selectEntry(model_->entryAt(model_->index(0, 0)));
  details_->showEntry(report_, std::nullopt);
}

void DiffView::plotErrors() {
  BarData data{.axis = ValueAxis::Decibels, .caption = "layer", .headings = {"SQNR, dB"}};
  plotted_.clear();
  for (size_t entry = 0; report_.diff && entry < report_.diff->graphs.entries.size(); ++entry) {
    const TensorGap* gap = report_.gapOf(entry);
    if (!gap || !gap->misfit.empty()) continue;
    plotted_.push_back(entry);
    data.bars.push_back(gap->difference.sqnrDb());
    data.names << qText(gap->first);
  }
  data.hoverText = [names = data.names, bars = data.bars](int bar) {
    return names[bar] + '\n' + decibelText(bars[bar]);
  };
  errors_->setData(std::move(data));
  errors_->parentWidget()->setVisible(!plotted_.empty());
}

void DiffView::fillList() {
  model_->show(report_, filter_->value());
  if (selected_) list_->setCurrentIndex(model_->indexOf(*selected_));
}

void DiffView::selectEntry(std::optional<size_t> entry) {
  if (std::exchange(selected_, entry) == entry) return;
  const GraphDiff& graphs = report_.diff->graphs;
  list_->setCurrentIndex(entry ? model_->indexOf(*entry) : QModelIndex());
  panes_->setSelection(entry ? timelineNodeOf(graphs, graphs.entries[*entry]) : NodeId::None);
  details_->showEntry(report_, entry);
  const auto bar = std::find(plotted_.begin(), plotted_.end(), entry);
  errors_->setHighlighted(bar == plotted_.end() ? -1 : static_cast<int>(bar - plotted_.begin()));
}

// A node that only hands a constant on has no entry; its first reader's tells of it.
void DiffView::selectNode(NodeId node) {
  if (!report_.diff) return;
  const GraphDiff& graphs = report_.diff->graphs;
  const Timeline& timeline = *report_.timeline;
  const Graph& graph = timeline.result().findNode(node) ? timeline.result() : timeline.source();
  while (graph.findNode(node)) {
    const auto entry = std::ranges::find(graphs.entries, node, [&](const DiffEntry& candidate) {
      return timelineNodeOf(graphs, candidate);
    });
    if (entry != graphs.entries.end()) return selectEntry(entry - graphs.entries.begin());
    const std::span<const NodeId> readers = graph.users(graph.node(node).output());
    node = readers.empty() ? NodeId::None : readers.front();
  }
  selectEntry(std::nullopt);
}

}  // namespace lowerdeck
