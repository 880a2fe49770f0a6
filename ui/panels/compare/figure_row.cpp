#include "ui/panels/compare/figure_row.h"

#include <QHBoxLayout>

#include "core/advise/report/accuracy.h"
#include "core/base/text.h"
#include "ui/panels/compare/advice/trend_color.h"
#include "ui/theme/labels.h"
#include "ui/theme/section_header.h"
#include "ui/theme/text.h"

namespace lowerdeck {

FigureRow::FigureRow(QWidget* parent) : QWidget(parent) {
  auto* row = new QHBoxLayout(this);
  row->setContentsMargins(16, 11, 16, 11);
  row->setSpacing(24);
  for (Figure& figure : figures_) {
    figure = {new PlainLabel({}, theme::bodyFont(), theme::kMuted),
              new PlainLabel({}, theme::figureFont()),
              new PlainLabel({}, theme::smallFont(), theme::kMuted)};
    row->addWidget(stackOf({figure.caption, figure.value, figure.interval}), 0, Qt::AlignTop);
  }
  row->addStretch();
  setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Fixed);
}

void FigureRow::showPending() {
  for (const Figure& figure : figures_) {
    figure.value->setColor(theme::kMuted);
    figure.interval->setText("the last recipe's");
  }
}

void FigureRow::showComparison(const Comparison& comparison, const QString& precision,
                               bool isPartial) {
  struct Shown {
    QString caption;
    QString value;
    QString remark;
    Harm harm = Harm::None;
  };
  const TaskResult& task = comparison.task;
  const Harm harm = comparison.harm();
  const QString count = integerText(comparison.sampleCount);
  std::vector<Shown> shown{{"Task", task.kind ? qText(nameOf(*task.kind)) : "not known",
                            !task.kind                 ? "choose it in Options"
                            : comparison.isTaskGuessed ? "guessed"
                                                       : "as chosen"}};
  if (const std::optional<AccuracyEstimates> accuracy = estimateAccuracy(comparison)) {
    shown.push_back({comparison.againstDequantized ? "Dequantized top-1" : "Float top-1",
                     percentText(accuracy->floatTop1.value),
                     qText(intervalText(accuracy->floatTop1)) + " of " + count});
    shown.push_back({precision + " top-1", percentText(accuracy->convertedTop1.value),
                     qText(intervalText(accuracy->convertedTop1)) + " of " + count, harm});
  }
  if (!comparison.answers.empty()) {
    shown.push_back({"Answers changed",
                     integerText(comparison.changedAnswers()) + " of " + count,
                     {},
                     task.kind && !comparison.accuracy ? harm : Harm::None});
  }
  for (const TaskMetric& metric :
       task.kind == TaskKind::Classify ? std::vector<TaskMetric>() : task.metrics) {
    const QString value = qText(metric.textOf(metric.converted));
    const QString inFloat = qText(metric.textOf(metric.inFloat));
    if (metric.name == "boxes_kept") {
      shown.push_back({qText(metric.title), value + " of " + inFloat,
                       qText(metric.textOf(task.find("boxes_new")->converted)) + " new"});
    } else if (!metric.name.starts_with("boxes")) {
      shown.push_back({qText(metric.title), value,
                       task.hasTruth ? "float: " + inFloat : "against float",
                       task.main() && metric.name == task.main()->name ? harm : Harm::None});
    }
  }
  if (!comparison.outputs.empty()) {
    shown.push_back({comparison.outputsAndParts().size() > 1 ? "Worst output SQNR" : "Output SQNR",
                     decibelText(comparison.worstSqnrDb()),
                     {},
                     task.main() ? Harm::None : harm});
  }
  if (isPartial)
    shown.front().remark = "first " + qText(countText(comparison.sampleCount, "sample"));

  for (size_t i = 0; i < figures_.size(); ++i) {
    figures_[i].value->parentWidget()->setVisible(i < shown.size());
    if (i >= shown.size()) continue;
    figures_[i].caption->setText(shown[i].caption);
    figures_[i].value->setText(markOf(isPartial ? Harm::None : shown[i].harm) + shown[i].value);
    figures_[i].value->setColor(isPartial ? theme::kMuted : colorOf(shown[i].harm));
    figures_[i].value->setAccessibleName(shown[i].caption);
    figures_[i].interval->setText(shown[i].remark);
    figures_[i].interval->setToolTip(shown[i].remark.contains('%')
                                         ? "The 95% confidence interval, and the number of samples"
                                         : "");
  }
}

}  // namespace lowerdeck
