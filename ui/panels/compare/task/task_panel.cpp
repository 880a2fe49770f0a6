#include "ui/panels/compare/task/task_panel.h"

#include <QBoxLayout>

#include "ui/panels/compare/task/confusion_table.h"
#include "ui/panels/compare/task/picture_grid.h"
#include "ui/plots/bar_plot.h"
#include "ui/plots/curve_plot.h"
#include "ui/state/document.h"
#include "ui/theme/labels.h"
#include "ui/theme/section_header.h"
#include "ui/theme/text.h"
#include "ui/theme/text_table.h"

namespace lowerdeck {

TaskPanel::TaskPanel(Document& document, QWidget* parent)
    : QWidget(parent),
      document_(document),
      header_(new SectionHeader),
      message_(new EmptyState),
      pictures_(new PictureGrid),
      table_(new TextTable({" ", " ", " ", " "}, TextTable::Height::Scroll)),
      curves_(new CurvePlot),
      overviewHeader_(new SectionHeader),
      confusion_(new ConfusionTable),
      scores_(new BarPlot),
      lane_(document.jobs()) {
  table_->setAccessibleName("Answers");
  curves_->setAccessibleName("Scores by frame");
  scores_->setAccessibleName("Scores of all samples");
  QWidget* content = stackOf({header_, message_, stackOf({pictures_, table_}), curves_,
                              overviewHeader_, confusion_, scores_});
  auto* layout = static_cast<QBoxLayout*>(content->layout());
  for (QWidget* part : std::initializer_list<QWidget*>{message_, table_->parentWidget(), curves_,
                                                       confusion_, scores_}) {
    layout->setStretchFactor(part, 1);
    part->hide();
  }
  fillWith(*this, content);

  connect(&document, &Document::evaluationChanged, this, &TaskPanel::follow);
  connect(&document, &Document::sampleChanged, this, &TaskPanel::follow);
  connect(confusion_, &ConfusionTable::sampleChosen, &document, &Document::chooseSample);
  connect(curves_, &CurvePlot::clicked, this, [this](int frame) {
    if (frame >= std::ssize(frames_)) return;  // The next comparison's curves are on their way.
    document_.chooseSample(frames_[frame]);
    curves_->setMarked(frame);
  });
  connect(scores_, &BarPlot::clicked, this, [this](int rank) {
    document_.chooseSample(evaluation_->comparison.samplesWorstFirst()[rank]);
  });
}

void TaskPanel::showEvent(QShowEvent* /*event*/) { follow(); }

void TaskPanel::follow() {
  if (!isVisible() || !document_.evaluation()) return;
  if (std::exchange(evaluation_, document_.evaluation()) != document_.evaluation()) showOverview();
  const int64_t sample = document_.sample();
  const Comparison& comparison = evaluation_->comparison;
  header_->setTitle(qText(evaluation_->samples.name(sample)));
  header_->setNote(qText(comparison.scores[sample].text));
  if (scores_->isVisible()) {
    const Ints order = comparison.samplesWorstFirst();
    return scores_->setHighlighted(
        static_cast<int>(std::ranges::find(order, sample) - order.begin()));
  }
  if (comparison.task.kind != TaskKind::Frames) {
    return lane_.start(
        [conversion = document_.conversion(), evaluation = evaluation_, sample](const Task&) {
          return viewSample(comparedModels(*conversion), evaluation->samples,
                            evaluation->comparison, sample, true);
        },
        [this](Result<SampleView> view) {
          view ? showView(std::move(*view)) : showMessage(qText(view.error().message));
        });
  }
  if (const auto frame = std::ranges::find(frames_, sample); frame != frames_.end()) {
    lane_.drop();
    return curves_->setMarked(static_cast<int>(frame - frames_.begin()));
  }
  lane_.start(
      [evaluation = evaluation_, sample](const Task&) {
        return FrameCurves::of(evaluation->samples, evaluation->comparison.task, sample);
      },
      [this](const Result<FrameCurves>& curves) {
        curves ? showCurves(*curves) : showMessage(qText(curves.error().message));
      });
}

void TaskPanel::showOverview() {
  const TaskResult& task = evaluation_->comparison.task;
  const bool isClassifier = task.kind == TaskKind::Classify;
  const bool hasOnlyScores = !task.kind || task.kind == TaskKind::Embed;
  lane_.drop();
  frames_.clear();
  message_->hide();
  curves_->setVisible(task.kind == TaskKind::Frames);
  table_->parentWidget()->setVisible(!hasOnlyScores && task.kind != TaskKind::Frames);
  // A classifier's picture stands beside its answers, which leaves the room below to the matrix.
  auto* parts = static_cast<QBoxLayout*>(table_->parentWidget()->layout());
  parts->setDirection(isClassifier ? QBoxLayout::LeftToRight : QBoxLayout::TopToBottom);
  parts->setStretchFactor(pictures_, isClassifier ? 1 : 5);
  parts->setStretchFactor(table_, 2);
  table_->parentWidget()->setMaximumHeight(isClassifier ? 8 * theme::kRowHeight : QWIDGETSIZE_MAX);
  overviewHeader_->setVisible(isClassifier || hasOnlyScores);
  confusion_->setVisible(isClassifier);
  scores_->setVisible(hasOnlyScores);
  if (hasOnlyScores) return showScores();
  if (!isClassifier) return;
  overviewHeader_->setTitle("Confusion matrix");
  overviewHeader_->setNote(QString("rows: %1 · columns: the converted model's answer")
                               .arg(task.hasTruth ? "the label" : "float's answer"));
  confusion_->setEvaluation(evaluation_);
}

void TaskPanel::showScores() {
  const Comparison& comparison = evaluation_->comparison;
  const bool isCosine = comparison.task.kind.has_value();
  overviewHeader_->setTitle(isCosine ? "Distance from float, 1 − cosine" : "Error of each sample");
  overviewHeader_->setNote(isCosine ? "" : "choose a task in Options to see more");
  BarData data{.axis = isCosine ? ValueAxis::Linear : ValueAxis::Decibels,
               .caption = "samples, worst first",
               .headings = {isCosine ? "1 − cosine" : "SQNR, dB"}};
  QStringList texts;
  for (const int64_t sample : comparison.samplesWorstFirst()) {
    const SampleScore& score = comparison.scores[sample];
    data.bars.push_back(isCosine ? 1 - score.score : score.score);
    data.names << qText(evaluation_->samples.name(sample));
    texts << data.names.back() + '\n' + qText(score.text);
  }
  data.hoverText = [texts](int rank) { return texts[rank]; };
  scores_->setData(std::move(data));
}

void TaskPanel::showCurves(const FrameCurves& curves) {
  frames_ = curves.samples;
  curves_->setData({curves.scores, curves.truth, curves.waveform, curves.secondsPerFrame});
  follow();
}

void TaskPanel::showView(SampleView view) {
  message_->hide();
  pictures_->setVisible(!view.pictures.empty());
  pictures_->setPictures(std::move(view.pictures));
  table_->clear();
  table_->setVisible(!view.headings.empty());
  for (int column = 0; column < table_->columnCount(); ++column) {
    table_->setColumnHidden(column, column >= std::ssize(view.headings));
    if (!table_->isColumnHidden(column))
      table_->headerItem()->setText(column, qText(view.headings[column]));
  }
  QTreeWidgetItem* first = nullptr;
  for (const auto& [cells, differs] : view.rows) {
    QStringList texts;
    for (const std::string& cell : cells) texts << qText(cell);
    QTreeWidgetItem* row = table_->addRow(texts);
    if (differs) TextTable::setColor(*row, 0, theme::kBad);
    if (differs && !first) first = row;
  }
  table_->scrollToItem(first);
}

void TaskPanel::showMessage(const QString& message) {
  pictures_->hide();
  table_->hide();
  message_->setText(message);
  message_->show();
}

}  // namespace lowerdeck
