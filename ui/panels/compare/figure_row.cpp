#include "ui/panels/compare/figure_row.h"

#include <QHBoxLayout>

#include "core/advise/report/accuracy.h"
#include "core/base/text.h"
#include "ui/theme/labels.h"
#include "ui/theme/section_header.h"
#include "ui/theme/text.h"

namespace lowerdeck {

FigureRow::FigureRow(QWidget* parent) : QWidget(parent) {
  auto* row = new QHBoxLayout(this);
  row->setContentsMargins(16, 11, 16, 11);
  row->setSpacing(32);
  for (Figure& figure : figures_) {
    figure = {new PlainLabel({}, theme::bodyFont(), theme::kMuted),
              new PlainLabel({}, theme::figureFont()),
              new PlainLabel({}, theme::smallFont(), theme::kMuted)};
    row->addWidget(stackOf({figure.caption, figure.value, figure.interval}), 0, Qt::AlignTop);
  }
  row->addStretch();
  setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Fixed);
}

void FigureRow::showComparison(const Comparison& comparison, const QString& precision) {
  std::vector<std::pair<QString, QString>> shown;
  QStringList intervals;  // Of the first figures.
  if (const std::optional<AccuracyEstimates> accuracy = estimateAccuracy(comparison)) {
    for (const Estimate& top1 : {accuracy->floatTop1, accuracy->convertedTop1}) {
      intervals << qText(intervalText(top1)) + " of " + integerText(accuracy->sampleCount);
    }
    shown.emplace_back(comparison.againstDequantized ? "Dequantized top-1" : "Float top-1",
                       percentText(comparison.accuracy->floatTop1));
    shown.emplace_back(precision + " top-1", percentText(comparison.accuracy->convertedTop1));
  }
  if (comparison.answers.empty()) {
    shown.emplace_back("Task", comparison.task ? qText(nameOf(*comparison.task)) : "not known");
    intervals << (comparison.task && !comparison.isTaskGuessed ? "as chosen"
                  : comparison.task                            ? "guessed; see Options"
                                                               : "choose it in Options");
    for (const TaskMetric& metric : comparison.metrics) {
      if (shown.size() + 1 == figures_.size() || metric.name == "ap50") continue;
      const bool countsBoxes = metric.name == "boxes_kept";
      shown.emplace_back(qText(metric.title),
                         qText(metric.textOf(metric.converted) +
                               (countsBoxes ? " of " + metric.textOf(metric.inFloat) : "")));
      intervals << qText("on " + countText(comparison.sampleCount, "sample"));
    }
  } else {
    shown.emplace_back("Answers changed", integerText(comparison.changedAnswers()) + " of " +
                                              integerText(comparison.sampleCount));
  }
  if (!comparison.outputs.empty()) {
    const std::vector<OutputComparison> scored = comparison.outputsAndParts();
    const double worst = std::ranges::min(scored, {}, &OutputComparison::sqnrDb).sqnrDb;
    shown.emplace_back(scored.size() > 1 ? "Worst output SQNR" : "Output SQNR", decibelText(worst));
  }

  for (size_t i = 0; i < figures_.size(); ++i) {
    figures_[i].value->parentWidget()->setVisible(i < shown.size());
    if (i >= shown.size()) continue;
    figures_[i].caption->setText(shown[i].first);
    figures_[i].value->setText(shown[i].second);
    figures_[i].value->setAccessibleName(shown[i].first);
    figures_[i].interval->setText(intervals.value(static_cast<int>(i)));
    figures_[i].interval->setToolTip(
        comparison.accuracy ? "The 95% confidence interval, and the number of samples" : "");
    figures_[i].interval->setVisible(std::cmp_less(i, intervals.size()));
  }
}

}  // namespace lowerdeck
