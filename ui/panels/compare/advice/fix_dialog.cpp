#include "ui/panels/compare/advice/fix_dialog.h"

#include <QBoxLayout>
#include <QPushButton>

#include "core/base/text.h"
#include "ui/panels/compare/advice/paragraph.h"
#include "ui/panels/compare/advice/trend_color.h"
#include "ui/state/document.h"
#include "ui/theme/text.h"
#include "ui/theme/text_table.h"

namespace lowerdeck {

FixDialog::FixDialog(Document& document, const Fix& fix, const std::optional<FixEffect>& known,
                     QWidget* parent)
    : QDialog(parent),
      document_(document),
      status_(paragraphOf("Measuring…", theme::kMuted)),
      figures_(new TextTable({"", "now", "with the fix", "change"}, TextTable::Height::FitRows)),
      steps_(paragraphOf({}, theme::kMuted)),
      accept_(new QPushButton("Accept")),
      lane_(document.jobs(), "Measuring a fix") {
  setWindowTitle("Fix");
  setAttribute(Qt::WA_DeleteOnClose);
  setMinimumSize(680, 380);
  PlainLabel* title = paragraphOf(qText(titleOf(fix)));
  title->setFont(theme::titleFont());
  figures_->setAccessibleName("Effect of the fix");
  figures_->hide();
  theme::makePrimary(*accept_);
  accept_->setEnabled(false);
  auto* cancel = new QPushButton("Cancel");

  auto* buttons = new QHBoxLayout;
  buttons->addStretch();
  buttons->addWidget(cancel);
  buttons->addWidget(accept_);
  auto* layout = new QVBoxLayout(this);
  layout->setContentsMargins(20, 16, 20, 16);
  for (QWidget* part : std::initializer_list<QWidget*>{title, status_, figures_, steps_}) {
    layout->addWidget(part);
  }
  layout->addStretch();
  layout->addLayout(buttons);
  accept_->setDefault(true);

  connect(accept_, &QPushButton::clicked, this, &FixDialog::accept);
  connect(cancel, &QPushButton::clicked, this, &QDialog::reject);
  // The effect is that on a conversion which is no longer there.
  connect(&document, &Document::conversionChanged, this, &QDialog::reject);
  known ? showEffect(*known) : measure(fix);
}

void FixDialog::measure(const Fix& fix) {
  lane_.start([conversion = document_.conversion(),
               fix](const Task& task) { return measureFix(*conversion, fix, task); },
              [this](const Result<FixEffect>& effect) {
                if (effect) return showEffect(*effect);
                status_->setColor(theme::kBad);
                status_->setText(qText(effect.error().message));
              });
}

void FixDialog::showEffect(const FixEffect& effect) {
  constexpr size_t kMostSteps = 2;
  const auto& [fix, recipe, before, after, steps] = effect;
  const auto addRow = [this](const QString& name, const FigureChange& figure, const QString& unit) {
    if (figure.before.empty()) return;
    QTreeWidgetItem* row = figures_->addRow(
        {name, qText(figure.before), qText(figure.after), qText(figure.change) + unit});
    TextTable::setColor(*row, 3, colorOf(figure));
  };
  addRow(after.outputs.size() > 1 ? "SQNR, mean of the outputs and parts" : "Output SQNR",
         sqnrChange(before, after), " dB");
  for (size_t part = 0; part < after.parts.size(); ++part) {
    addRow("SQNR of " + qText(after.parts[part].name), partChange(before, after, part), " dB");
  }
  const bool isClassifier = after.task.kind == TaskKind::Classify;
  QString metric = qText(metricName(after.task));
  addRow(metric.replace(0, 1, metric.left(1).toUpper()), metricChange(before, after),
         isClassifier ? " points" : "");
  addRow("Flash", flashChange(before, after), {});
  addRow("Micro arena", arenaChange(before, after), {});
  figures_->show();
  status_->setText(qText(fmt::format(
      "Measured on {}.{}{}{}",
      countText(after.sampleCount, recipe.samples.empty() ? "calibration sample" : "sample"),
      isClassifier ? " In brackets: the 95% interval." : "",
      fix.kind == FixKind::SplitOutput ? " This changes the model's outputs." : "",
      effect.helps() ? "" : " It does not help on these.")));
  const size_t shown = std::min(steps.size(), kMostSteps);
  std::string text = listText(std::span(steps).first(shown), "\n");
  if (shown < steps.size())
    text += "\nAnd " + countText(std::ssize(steps) - kMostSteps, "more step") + ".";
  steps_->setText(qText(text));
  fixed_ = recipe;
  accept_->setEnabled(true);
  resize(width(), std::max(height(), heightForWidth(width())));
}

void FixDialog::accept() {
  if (!fixed_) return;
  // An edit that was still being checked has joined the recipe since, and would be overwritten.
  if (document_.isStale()) return QDialog::reject();
  QDialog::accept();
  document_.setRecipe(*fixed_);
}

}  // namespace lowerdeck
