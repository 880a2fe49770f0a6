#include "ui/shell/status_bar.h"

#include <QFileInfo>
#include <QProgressBar>
#include <QPushButton>

#include "core/base/text.h"
#include "ui/shell/messages.h"
#include "ui/state/document.h"
#include "ui/theme/labels.h"
#include "ui/theme/text.h"

namespace lowerdeck {
namespace {

std::string checksSummary(const std::vector<StepCheck>& checks) {
  const auto count = [&](Verdict verdict) {
    return std::ranges::count(checks, verdict, &StepCheck::verdict);
  };
  const int64_t lossless = std::ssize(checks) - count(Verdict::Lossy);
  if (count(Verdict::Failed) > 0)
    return fmt::format("{} of {} lossless steps fail their check", count(Verdict::Failed),
                       lossless);
  if (lossless == 1 && count(Verdict::Passed) == 1) return "the lossless step passes its check";
  if (count(Verdict::Unchecked) == 0)
    return fmt::format("all {} lossless steps pass their check", lossless);
  return fmt::format("{} steps pass their check, {} unchecked", count(Verdict::Passed),
                     count(Verdict::Unchecked));
}

std::string modelSummary(const Document& document) {
  const Timeline& timeline = document.timeline();
  std::vector<std::string> parts{document.recipe().model.filename().string()};
  const auto& opsets = timeline.source().info().opsets;
  if (opsets.contains("")) parts.push_back(fmt::format("opset {}", opsets.at("")));
  const std::string operators = countText(timeline.result().nodeCount(), "operator");
  parts.push_back(timeline.passes().empty()
                      ? operators
                      : fmt::format("{} → {}", timeline.source().nodeCount(), operators));
  if (!document.checks().empty()) parts.push_back(checksSummary(document.checks()));
  return listText(parts, " · ");
}

std::string samplesSummary(const Document& document) {
  std::vector<std::string> parts;
  if (document.isOpen() && document.conversion()->calibration) {
    parts.push_back("calibrated on " +
                    countText(document.conversion()->calibration->sampleCount, "sample"));
  }
  if (document.evaluation()) {
    parts.push_back("compared on " +
                    countText(document.evaluation()->comparison.sampleCount, "sample"));
  }
  return listText(parts, " · ");
}

std::vector<std::string> notesOf(const Document& document) {
  std::vector<std::string> notes = document.conversion()->notes;
  if (!document.evaluation()) return notes;
  for (const std::string& note : document.evaluation()->comparison.notes) {
    if (std::ranges::count(notes, note) == 0) notes.push_back(note);
  }
  return notes;
}

}  // namespace

StatusBar::StatusBar(Document& document, QWidget* parent)
    : QStatusBar(parent),
      document_(document),
      summary_(new ElidedLabel("No model is open", theme::bodyFont(), theme::kMuted)),
      activity_(new ElidedLabel({}, theme::bodyFont(), theme::kMuted)),
      progress_(new QProgressBar),
      cancel_(new QPushButton("Cancel")),
      notes_(new QPushButton) {
  setSizeGripEnabled(false);
  setFixedHeight(28);
  setContentsMargins(theme::kMargin - 2, 0, theme::kMargin - 2, 0);
  summary_->setAccessibleName("Summary");
  activity_->setAccessibleName("Activity");
  progress_->setAccessibleName("Progress");
  progress_->setFixedWidth(160);
  progress_->setTextVisible(false);
  notes_->hide();
  addPermanentWidget(summary_, 1);
  for (QWidget* widget : std::initializer_list<QWidget*>{activity_, progress_, cancel_, notes_}) {
    addPermanentWidget(widget);
  }

  connect(cancel_, &QPushButton::clicked, this, [this] {
    const bool wasExporting = document_.isExporting();
    document_.jobs().cancel();
    if (wasExporting && !document_.isExporting()) lastExport_ = "✗ The export was cancelled";
    showActivity();
  });
  connect(notes_, &QPushButton::clicked, this,
          [this] { showList(window(), "Notes", notesOf(document_)); });
  connect(&document.jobs(), &JobRunner::changed, this, &StatusBar::showActivity);
  connect(&document, &Document::activityChanged, this, &StatusBar::showSummary);
  connect(&document, &Document::conversionChanged, this, [this] { lastExport_.clear(); });
  connect(&document, &Document::exported, this, [this](const QString& path, qint64 bytes) {
    lastExport_ =
        QString("✓ Exported %1 (%2)").arg(QFileInfo(path).fileName(), qText(bytesText(bytes)));
  });
  showActivity();
}

void StatusBar::showSummary() {
  summary_->setText(qText(modelSummary(document_)));
  const int64_t notes = std::ssize(notesOf(document_));
  notes_->setText(qText(countText(notes, "note")));
  notes_->setVisible(notes > 0);
}

void StatusBar::showActivity() {
  const std::optional<Progress> progress = document_.jobs().progress();
  progress_->setVisible(progress.has_value());
  cancel_->setVisible(progress.has_value());
  if (!progress)
    return activity_->setText(lastExport_.isEmpty() ? qText(samplesSummary(document_))
                                                    : lastExport_);

  constexpr int kResolution = 1000;
  const bool counted = progress->total > 0;
  progress_->setMaximum(counted ? kResolution : 0);
  if (counted)
    progress_->setValue(static_cast<int>(kResolution * progress->done / progress->total));
  activity_->setText(
      progress->stage +
      (counted ? QString(" · %1 of %2").arg(progress->done).arg(progress->total) : "…"));
}

}  // namespace lowerdeck
