#include "ui/panels/compare/advice/tune_dialog.h"

#include <QBoxLayout>
#include <QCheckBox>
#include <QLineEdit>
#include <QProgressBar>
#include <QPushButton>
#include <cmath>

#include "core/base/text.h"
#include "ui/panels/compare/advice/paragraph.h"
#include "ui/panels/compare/advice/tuning_results.h"
#include "ui/state/document.h"
#include "ui/theme/text.h"

namespace lowerdeck {
namespace {

constexpr int kProgressSteps = 1000;

// Nothing for an empty field.
Result<std::optional<double>> limitIn(const QLineEdit& field) {
  constexpr double kLargestLimit = 1e12;
  const QString text = field.text().trimmed();
  if (text.isEmpty()) return std::optional<double>();
  bool isNumber = false;
  const double limit = text.toDouble(&isNumber);
  if (isNumber && limit > 0 && limit < kLargestLimit) return std::optional(limit);
  return fail("{}: '{}' is not a positive number.", field.accessibleName().toStdString(),
              text.toStdString());
}

std::optional<int64_t> bytesOfKilobytes(std::optional<double> kilobytes) {
  return kilobytes ? std::optional(static_cast<int64_t>(*kilobytes * 1024)) : std::nullopt;
}

}  // namespace

TuneDialog::TuneDialog(Document& document, QWidget* parent)
    : QDialog(parent),
      document_(document),
      job_(document),
      mixed_(new QCheckBox("Mix precisions")),
      maxSize_(new QLineEdit),
      maxArena_(new QLineEdit),
      minSqnr_(new QLineEdit),
      minMetric_(new QLineEdit),
      start_(new QPushButton),
      progress_(new QProgressBar),
      status_(paragraphOf({}, theme::kMuted)),
      results_(new TuningResults),
      use_(new QPushButton("Use this recipe")) {
  if (const auto& evaluation = document.evaluation();
      evaluation && evaluation->comparison.task.main())
    metric_ = *evaluation->comparison.task.main();
  minMetric_->setParent(this);
  minMetric_->setVisible(metric_.has_value());
  setWindowTitle("Tune");
  setAttribute(Qt::WA_DeleteOnClose);
  resize(1100, 680);
  progress_->setAccessibleName("Tuning progress");
  progress_->setTextVisible(false);
  status_->setAccessibleName("Tuning status");
  status_->setMinimumHeight(2 * fontMetrics().lineSpacing());
  theme::makePrimary(*use_);
  auto* close = new QPushButton("Close");

  auto* buttons = new QHBoxLayout;
  buttons->addWidget(status_, 1);
  buttons->addWidget(close);
  buttons->addWidget(use_);
  auto* layout = new QVBoxLayout(this);
  layout->setContentsMargins(20, 16, 20, 16);
  layout->setSpacing(10);
  layout->addLayout(makeGoalRow());
  layout->addWidget(progress_);
  layout->addWidget(results_, 1);
  layout->addLayout(buttons);
  start_->setDefault(true);

  connect(start_, &QPushButton::clicked, this, &TuneDialog::startOrStop);
  connect(use_, &QPushButton::clicked, this, &TuneDialog::accept);
  connect(close, &QPushButton::clicked, this, [this] { QDialog::reject(); });
  connect(&document, &Document::conversionChanged, this, [this] { QDialog::reject(); });
  connect(results_, &TuningResults::pickedChanged, this, &TuneDialog::showState);
  connect(&job_, &TuningJob::progressed, this, &TuneDialog::showState);
  connect(&job_, &TuningJob::tuningChanged, this, [this] {
    results_->setTuning(job_.tuning());
    showState();
  });
  showState();
}

QLayout* TuneDialog::makeGoalRow() {
  auto* row = new QHBoxLayout;
  mixed_->setToolTip("Layers may get int4 or int8 weights, and int8 or int16 activations.");
  row->addWidget(mixed_);
  connect(mixed_, &QCheckBox::toggled, this, &TuneDialog::showState);
  for (const auto& [field, name] :
       {std::pair(maxSize_, "Flash limit, KB"), std::pair(maxArena_, "Arena limit, KB"),
        std::pair(minSqnr_, "Minimum SQNR, dB"), std::pair(minMetric_, "Minimum metric")}) {
    field->setAccessibleName(name);
    if (field == minMetric_ && !metric_) continue;
    field->setPlaceholderText("any");
    field->setFixedWidth(72);
    row->addSpacing(theme::kMargin);
    row->addWidget(new PlainLabel(field == minMetric_ ? "Minimum " + qText(metric_->title) : name,
                                  theme::bodyFont(), theme::kMuted));
    row->addWidget(field);
    connect(field, &QLineEdit::textChanged, this, &TuneDialog::showState);
  }
  row->addStretch();
  start_->setMinimumWidth(72);
  row->addWidget(start_);
  return row;
}

Result<TuningGoal> TuneDialog::readGoal() const {
  if (!mixed_->isChecked()) return TuningGoal();
  TuningGoal goal{.mixed = true};
  goal.maxSize = bytesOfKilobytes(TRY(limitIn(*maxSize_)));
  goal.maxArena = bytesOfKilobytes(TRY(limitIn(*maxArena_)));
  goal.minSqnrDb = TRY(limitIn(*minSqnr_));
  if (const auto least = TRY(limitIn(*minMetric_))) goal.minMetrics[metric_->name] = *least;
  return goal;
}

void TuneDialog::startOrStop() {
  if (job_.isRunning()) return job_.stop();
  goal_ = readGoal().value();
  job_.start(goal_);
}

QString TuneDialog::outcomeText() const {
  const TuningPoint* point = results_->picked();
  if (!point || !job_.tuning()) {
    return "Tuning learns from the calibration samples alone. It holds some of them back, and "
           "keeps a fix only if it helps on those.";
  }
  const Tuning& tuning = *job_.tuning();
  QStringList sentences;
  if (tuning.cancelled) sentences << "Stopped: this is the best so far.";
  sentences << QString("From %1 to %2.")
                   .arg(decibelText(tuning.start.score.sqnrDb), decibelText(point->score.sqnrDb));
  if (const TaskResult& task = point->score.task; task.main())
    sentences << qText(fmt::format("{} goes from {} to {}.", task.main()->title,
                                   tuning.start.score.task.mainText(), task.mainText()));
  if (!goal_.isMetBy(point->score)) sentences << "This recipe misses the limits.";
  for (const std::string& note : tuning.notes) sentences << qText(note);
  return sentences.join(' ');
}

void TuneDialog::showState() {
  const bool running = job_.isRunning();
  const Result<TuningGoal> goal = readGoal();
  mixed_->setEnabled(!running);
  for (QLineEdit* field : {maxSize_, maxArena_, minSqnr_, minMetric_}) {
    field->setEnabled(!running && mixed_->isChecked());
  }
  start_->setText(running ? "Stop" : "Start");
  start_->setEnabled(goal && !job_.isStopping());
  use_->setEnabled(!running && results_->picked());

  const auto& [stage, done, total] = job_.progress();
  progress_->setRange(0, running && total == 0 ? 0 : kProgressSteps);
  progress_->setValue(running && total > 0 ? static_cast<int>(done * kProgressSteps / total) : 0);
  const QString error = goal ? job_.error() : qText(goal.error().message);
  status_->setColor(error.isEmpty() ? theme::kMuted : theme::kBad);
  if (running) return status_->setText(job_.isStopping() ? "Stopping…" : stage + "…");
  status_->setText(error.isEmpty() ? outcomeText() : error);
}

void TuneDialog::accept() {
  if (!use_->isEnabled()) return;
  // An edit that was still being checked has joined the recipe since, and would be overwritten.
  if (document_.isStale()) return QDialog::reject();
  QDialog::accept();
  document_.setRecipe(results_->picked()->recipe);
}

void TuneDialog::reject() {
  job_.isRunning() && !job_.isStopping() ? job_.stop() : QDialog::reject();
}

}  // namespace lowerdeck
