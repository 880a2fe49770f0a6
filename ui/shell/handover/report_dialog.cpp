#include "ui/shell/handover/report_dialog.h"

#include <QCheckBox>
#include <QFileDialog>
#include <QFormLayout>
#include <QLineEdit>
#include <QPushButton>

#include "core/advise/report/report.h"
#include "core/base/text.h"
#include "ui/panels/compare/advice/paragraph.h"
#include "ui/shell/file_commands.h"
#include "ui/shell/messages.h"
#include "ui/state/document.h"
#include "ui/theme/text.h"

namespace lowerdeck {

ReportDialog::ReportDialog(Document& document, FileCommands& files, QWidget* parent)
    : QDialog(parent),
      document_(document),
      flashBytes_(
          std::ranges::find(document.runs(), document.conversion()->recipe, &RunFigures::recipe)
              ->flashBytes),
      form_(new QFormLayout),
      showsSamples_(new QCheckBox("Put the worst samples' pictures into the report")),
      status_(paragraphOf({})),
      save_(new QPushButton("Save the report…")),
      lane_(document.jobs(), "Writing the report") {
  setWindowTitle("Gates and report");
  setAttribute(Qt::WA_DeleteOnClose);
  setMinimumWidth(560);
  const Comparison& comparison = document.evaluation()->comparison;
  for (const TaskMetric& metric : comparison.task.metrics) {
    const bool isLoss =
        metric.name == "kl" || metric.name == "boxes_lost" || metric.name == "boxes_new";
    addLimit(qText(metric.title) + (isLoss ? ", at most" : ", at least"),
             qText(metric.textOf(metric.converted)),
             [isLoss, name = metric.name](Gates& gates, double limit) {
               (isLoss ? gates.maxMetrics : gates.minMetrics)[name] = limit;
             });
  }
  if (const std::optional<Accuracy>& top1 = comparison.accuracy) {
    addLimit("Drop in top-1, points, at most",
             numberText(100 * (top1->floatTop1 - top1->convertedTop1), 2),
             [](Gates& gates, double limit) { gates.maxAccuracyDrop = limit; });
  }
  addLimit("SQNR, dB, at least", decibelText(comparison.worstSqnrDb()),
           [](Gates& gates, double limit) { gates.minSqnrDb = limit; });
  addLimit("Size, KB, at most", numberText(static_cast<double>(flashBytes_) / 1024),
           [](Gates& gates, double limit) {
             gates.maxFlashBytes = static_cast<int64_t>(std::clamp(limit * 1024, 0.0, 0x1p62));
           });
  status_->setAccessibleName("Gates");
  status_->setAlignment(Qt::AlignTop);
  status_->setMinimumHeight(4 * fontMetrics().lineSpacing());
  theme::makePrimary(*save_);
  auto* close = new QPushButton("Close");

  auto* buttons = new QHBoxLayout;
  buttons->addStretch();
  buttons->addWidget(close);
  buttons->addWidget(save_);
  auto* layout = new QVBoxLayout(this);
  layout->setContentsMargins(20, 16, 20, 16);
  layout->addLayout(form_);
  layout->addWidget(status_, 1);
  layout->addWidget(showsSamples_);
  layout->addLayout(buttons);
  save_->setDefault(true);

  connect(close, &QPushButton::clicked, this, &QDialog::reject);
  connect(&document, &Document::conversionChanged, this, &QDialog::reject);
  connect(save_, &QPushButton::clicked, this, [this, &files] {
    QFileDialog* dialog = files.newDialog("Save the report", {"Pages (*.html)"},
                                          [self = QPointer(this)](const auto& path) {
                                            if (self) self->save(path, /*overwrite=*/false);
                                          });
    dialog->setParent(this, dialog->windowFlags());
    dialog->setAcceptMode(QFileDialog::AcceptSave);
    dialog->setDefaultSuffix("html");
    dialog->selectFile(files.suggestedName(".html"));
    dialog->open();
  });
  showGates();
}

void ReportDialog::addLimit(const QString& name, const QString& now,
                            std::function<void(Gates&, double)> set) {
  auto* field = new QLineEdit;
  field->setAccessibleName(name);
  field->setPlaceholderText("no limit; now " + now);
  form_->addRow(new PlainLabel(name), field);
  limits_.push_back({field, std::move(set)});
  connect(field, &QLineEdit::textChanged, this, &ReportDialog::showGates);
}

Result<std::vector<GateResult>> ReportDialog::checkLimits() const {
  Gates gates;
  for (const auto& [field, set] : limits_) {
    if (field->text().trimmed().isEmpty()) continue;
    bool isNumber = false;
    const double limit = field->text().toDouble(&isNumber);
    if (!isNumber || !std::isfinite(limit))
      return fail("{}: '{}' is not a number.", field->accessibleName().toStdString(),
                  field->text().toStdString());
    set(gates, limit);
  }
  return checkGates(gates, document_.evaluation()->comparison, {flashBytes_});
}

void ReportDialog::showGates() {
  const Result<std::vector<GateResult>> gates = checkLimits();
  save_->setEnabled(gates.has_value());
  QStringList lines;
  for (const GateResult& gate : gates.value_or(std::vector<GateResult>()))
    lines << (gate.passed ? "✓ Passed. " : "✗ Missed. ") + qText(gate.text);
  const bool isGood = gates && std::ranges::all_of(*gates, &GateResult::passed);
  status_->setColor(!isGood ? theme::kBad : lines.isEmpty() ? theme::kMuted : theme::kGood);
  status_->setText(!gates ? qText(gates.error().message)
                   : lines.isEmpty()
                       ? "Type a limit to check it. The report lists those that are set."
                       : lines.join('\n'));
}

void ReportDialog::save(const std::filesystem::path& path, bool overwrite) {
  lane_.start(
      [conversion = document_.conversion(), evaluation = document_.evaluation(),
       gates = checkLimits().value(), showsSamples = showsSamples_->isChecked(), path,
       overwrite](const Task& task) -> Result<bool> {
        Outputs outputs(overwrite);
        outputs.protect(conversion->recipe, conversion->timeline.source());
        TRY(outputs.claim(path, FileKind::Report));
        Report report{*conversion, *evaluation, TRY(footprintOf(*conversion))};
        report.gates = gates;
        TRY(addFindings(report, /*triesFixes=*/false, task));
        TRY(outputs.add(path, FileKind::Report, FileContents(TRY(htmlOf(report, showsSamples)))));
        TRY(outputs.commit());
        return true;
      },
      [this, path](const Result<bool>& saved) {
        if (saved) return accept();
        if (saved.error().cancelled) return;
        showRefusal(this, "The report was not saved", saved.error(),
                    [this, path] { save(path, /*overwrite=*/true); });
      });
}

}  // namespace lowerdeck
