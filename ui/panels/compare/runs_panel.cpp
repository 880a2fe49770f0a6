#include "ui/panels/compare/runs_panel.h"

#include <QBoxLayout>

#include "core/base/text.h"
#include "ui/panels/compare/advice/trend_color.h"
#include "ui/plots/point_plot.h"
#include "ui/state/document.h"
#include "ui/theme/section_header.h"
#include "ui/theme/text.h"
#include "ui/theme/text_table.h"

namespace lowerdeck {

RunsPanel::RunsPanel(Document& document, QWidget* parent)
    : QWidget(parent),
      document_(document),
      plot_(new PointPlot),
      table_(new TextTable({"recipe", "", "SQNR", "size", "arena", "time"},
                           TextTable::Height::Scroll)) {
  plot_->setAccessibleName("Runs by size and accuracy");
  table_->setAccessibleName("Runs");
  table_->setSelectionMode(QAbstractItemView::SingleSelection);
  table_->headerItem()->setToolTip(
      5, "For one sample in Lowerdeck's engine on this machine. A device differs.");
  QWidget* content =
      stackOf({new SectionHeader("Recipes tried", "click one to return to it"), plot_, table_});
  for (QWidget* part : std::initializer_list<QWidget*>{plot_, table_})
    static_cast<QBoxLayout*>(content->layout())->setStretchFactor(part, 1);
  fillWith(*this, content);

  const auto pick = [this](QTreeWidgetItem* row) { returnTo(table_->indexOfTopLevelItem(row)); };
  connect(table_, &QTreeWidget::itemClicked, this, pick);
  connect(table_, &QTreeWidget::itemActivated, this, pick);
  connect(plot_, &PointPlot::clicked, this, [this](int point) { returnTo(plotted_[point]); });
  for (const auto signal : {&Document::opened, &Document::evaluationChanged})
    connect(&document, signal, this, &RunsPanel::showRuns);
}

void RunsPanel::showRuns() {
  const std::vector<RunFigures>& runs = document_.runs();
  const auto current = std::ranges::find(runs, document_.recipe(), &RunFigures::recipe);
  const bool hasMetric = current != runs.end() && current->metric;
  const QString metricName = hasMetric ? qText(current->metric->title) : "";
  table_->clear();
  table_->headerItem()->setText(1, metricName);
  plotted_.clear();
  std::vector<PlotPoint> points;
  int picked = -1;
  for (auto run = runs.begin(); run != runs.end(); ++run) {
    const bool isComparable = run->recipe.judgingSource() == document_.recipe().judgingSource();
    const QString name =
        QString("%1. %2%3")
            .arg(QString::number(run - runs.begin() + 1), qText(shortTextOf(run->recipe)),
                 isComparable ? "" : " (judged otherwise)");
    const QString metric = run->metric ? qText(run->metric->textOf(run->metric->converted)) : "";
    QTreeWidgetItem* row =
        table_->addRow({name, metric, decibelText(run->sqnrDb), qText(bytesText(run->flashBytes)),
                        run->arenaBytes ? qText(bytesText(*run->arenaBytes)) : "–",
                        numberText(run->milliseconds, 2) + " ms"});
    TextTable::setColor(*row, run->metric ? 1 : 2, colorOf(run->harm));
    if (!isComparable) TextTable::setColor(*row, 0, theme::kMuted);
    if (run == current) table_->setCurrentItem(row);
    if (!isComparable || run->metric.has_value() != hasMetric) continue;

    constexpr double kAsGoodAsExactDb = 80;  // More would squeeze all other points together.
    if (run == current) picked = static_cast<int>(points.size());
    plotted_.push_back(static_cast<int>(run - runs.begin()));
    points.push_back({name, static_cast<double>(run->flashBytes) / 1024,
                      std::min(hasMetric ? run->metric->converted : run->sqnrDb, kAsGoodAsExactDb),
                      hasMetric ? metric : decibelText(run->sqnrDb)});
  }
  plot_->setData(hasMetric ? metricName : "SQNR, dB", std::move(points), std::nullopt, picked);
}

void RunsPanel::returnTo(int run) { document_.setRecipe(document_.runs().at(run).recipe); }

}  // namespace lowerdeck
