#include "ui/panels/compare/task/confusion_table.h"

#include <QHeaderView>

#include "core/measure/views/overview.h"
#include "core/project/evaluation.h"
#include "ui/theme/text.h"
#include "ui/theme/theme.h"

namespace lowerdeck {

ConfusionTable::ConfusionTable(QWidget* parent) : QTableWidget(parent) {
  setAccessibleName("Confusion matrix");
  setFrameShape(NoFrame);
  setShowGrid(false);
  setEditTriggers(NoEditTriggers);
  setSelectionMode(SingleSelection);
  setTabKeyNavigation(false);
  setStyleSheet("QHeaderView::section { border: none; padding: 0 4px; }");
  for (QHeaderView* header : {horizontalHeader(), verticalHeader()}) {
    header->setSectionResizeMode(QHeaderView::Stretch);
    header->setMinimumSectionSize(18);
    header->setTextElideMode(Qt::ElideRight);
  }
  horizontalHeader()->setDefaultAlignment(Qt::AlignLeft | Qt::AlignVCenter);
  verticalHeader()->setMaximumWidth(150);
  verticalHeader()->setDefaultAlignment(Qt::AlignRight | Qt::AlignVCenter);
  connect(this, &QTableWidget::cellClicked, this, &ConfusionTable::chooseIn);
}

void ConfusionTable::setEvaluation(std::shared_ptr<const Evaluation> evaluation) {
  constexpr size_t kMostClasses = 12;
  evaluation_ = std::move(evaluation);
  const auto [classes, counts] = Confusion::of(evaluation_->comparison.task, kMostClasses);
  classes_ = classes;
  QStringList names;
  for (const int64_t one : classes) names << qText(evaluation_->samples.className(one));
  const auto size = static_cast<int>(classes.size());
  setRowCount(size);
  setColumnCount(size);
  setHorizontalHeaderLabels(names);
  setVerticalHeaderLabels(names);
  for (int cell = 0; cell < size * size; ++cell) {
    const auto [row, column] = std::div(cell, size);
    auto* item = new QTableWidgetItem(counts[cell] > 0 ? integerText(counts[cell]) : "");
    item->setTextAlignment(Qt::AlignCenter);
    item->setToolTip(plainToolTip(names[row] + " → " + names[column]));
    QColor color = row == column ? theme::kBar() : theme::kBad();
    color.setAlphaF(std::sqrt(static_cast<float>(counts[cell]) /
                              static_cast<float>(std::ranges::max(counts) + 1)) /
                    2);
    item->setBackground(color);
    setItem(row, column, item);
  }
}

void ConfusionTable::chooseIn(int row, int column) {
  const TaskResult& task = evaluation_->comparison.task;
  const int64_t count = std::ssize(task.samples);
  for (int64_t step = 1; step <= count; ++step) {
    const int64_t sample = (chosen_ + step) % count;
    if (Confusion::cellOf(task, sample) == std::array{classes_[row], classes_[column]})
      return emit sampleChosen(chosen_ = sample);
  }
}

}  // namespace lowerdeck
