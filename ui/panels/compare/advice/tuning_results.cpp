#include "ui/panels/compare/advice/tuning_results.h"

#include <QBoxLayout>

#include "core/base/text.h"
#include "ui/panels/compare/advice/trend_color.h"
#include "ui/plots/point_plot.h"
#include "ui/theme/divider.h"
#include "ui/theme/labels.h"
#include "ui/theme/section_header.h"
#include "ui/theme/text.h"
#include "ui/theme/text_table.h"

namespace lowerdeck {
namespace {

PlotPoint plotPointOf(const QString& name, const Score& score) {
  return {name, static_cast<double>(score.footprint.flashBytes) / 1024, score.sqnrDb,
          decibelText(score.sqnrDb)};
}

void addPointRow(TextTable& table, const Score& start, const TuningPoint& point) {
  const FigureChange sqnr = sqnrChange(start, point.score);
  QTreeWidgetItem* row =
      table.addRow({qText(point.title), qText(flashChange(start, point.score).after),
                    qText(arenaChange(start, point.score).after),
                    qText(point.score.task.mainText()), qText(sqnr.after), qText(sqnr.change)});
  TextTable::setColor(*row, 5, colorOf(sqnr));
  const auto [int4Weights, int16MultiplyAdds, int16Bytes, floatMultiplyAdds] = point.mixture;
  row->setToolTip(
      0, plainToolTip(
             QString("%1\nint4: %2 of the weights\nint16: %3 of the "
                     "multiply-adds, %4 of the activations' bytes\nfloat: %5 of the multiply-adds")
                 .arg(qText(point.title), percentText(int4Weights, 0),
                      percentText(int16MultiplyAdds, 0), percentText(int16Bytes, 0),
                      percentText(floatMultiplyAdds, 0))));
}

}  // namespace

TuningResults::TuningResults(QWidget* parent)
    : QStackedWidget(parent),
      plotHeader_(new SectionHeader("SQNR against size")),
      plot_(new PointPlot),
      points_(new TextTable({"recipe", "flash", "arena", "", "SQNR", "gain"},
                            TextTable::Height::Scroll)),
      trialsHeader_(new SectionHeader("Fixes tried")),
      trials_(new TextTable({"fix", "mean gain", ""}, TextTable::Height::Scroll)) {
  plot_->setAccessibleName("Size against error");
  points_->setAccessibleName("Recipes");
  points_->setSelectionMode(QAbstractItemView::SingleSelection);
  points_->setFixedHeight(7 * theme::kRowHeight);
  trials_->setAccessibleName("Fixes tried");
  addWidget(
      new EmptyState("The fixes that are tried, and the recipes that they give, appear here."));
  auto* row = new QHBoxLayout(widget(addWidget(new QWidget)));
  row->setContentsMargins({});
  row->setSpacing(0);
  row->addWidget(stackOf({plotHeader_, plot_, points_}), 1);
  row->addWidget(dividerOf(Qt::Vertical));
  row->addWidget(stackOf({trialsHeader_, trials_}), 1);

  connect(plot_, &PointPlot::clicked, this, &TuningResults::pick);
  connect(points_, &QTreeWidget::currentItemChanged, this, [this](QTreeWidgetItem* item) {
    if (item) pick(points_->indexOfTopLevelItem(item));
  });
}

void TuningResults::setTuning(const std::optional<Tuning>& tuning) {
  const QSignalBlocker quiet(points_);
  tuning_ = tuning;
  points_->clear();
  trials_->clear();
  setCurrentIndex(tuning_ ? 1 : 0);
  if (!tuning_) return;
  points_->headerItem()->setText(3, qText(metricName(tuning_->start.score.task)));

  for (const TuningPoint& point : tuning_->points)
    addPointRow(*points_, tuning_->start.score, point);
  for (const Trial& trial : tuning_->trials) {
    QTreeWidgetItem* row = trials_->addRow(
        {qText(trial.title), qText(fmt::format("{:+.1f} dB", trial.gainDb)).replace("-", "−"),
         trial.accepted ? "kept" : "rejected"});
    if (trial.accepted) TextTable::setColor(*row, 2, theme::kGood);
  }
  trials_->scrollToBottom();
  plotHeader_->setNote(
      qText(fmt::format("on {} · hollow: before tuning",
                        countText(tuning_->start.score.sampleCount, "held-back sample"))));
  trialsHeader_->setNote(qText(
      fmt::format("{} of {} kept", std::ranges::count(tuning_->trials, true, &Trial::accepted),
                  tuning_->trials.size())));
  pick(static_cast<int>(tuning_->chosen));
}

void TuningResults::pick(int index) {
  picked_ = index;
  std::vector<PlotPoint> points;
  points.reserve(tuning_->points.size());
  for (const TuningPoint& point : tuning_->points) {
    points.push_back(plotPointOf(qText(point.title), point.score));
  }
  plot_->setData("SQNR, dB", std::move(points), plotPointOf("before tuning", tuning_->start.score),
                 index);
  const QSignalBlocker quiet(points_);
  points_->setCurrentItem(points_->topLevelItem(index));
  emit pickedChanged();
}

}  // namespace lowerdeck
