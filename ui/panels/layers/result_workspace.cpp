#include "ui/panels/layers/result_workspace.h"

#include <QPushButton>
#include <QVBoxLayout>

#include "ui/state/document.h"
#include "ui/theme/labels.h"
#include "ui/theme/text.h"

namespace lowerdeck {
namespace {

// Empty if the conversion has finished.
QString whyUnfinished(const Document& document) {
  if (!document.isOpen()) return "Open an .onnx, .tflite or .mnn file, or drop one on this window.";
  if (document.isConverting()) return "Converting… The steps so far are in the Steps workspace.";
  const std::optional<Problem>& problem = document.problem();
  const bool stopped = problem && problem->stage <= Problem::Stage::Quantize;
  if (stopped || !document.conversion()->blockers.empty()) {
    return "The conversion did not finish. The message above says why, and what to do.";
  }
  if (!document.recipe().until.empty() && !document.conversion()->isQuantized()) {
    return QString("The recipe stops after the pass '%1'. Change that in Edit › Model Options.")
        .arg(qText(document.recipe().until));
  }
  return {};
}

}  // namespace

ResultWorkspace::ResultWorkspace(Document& document, QWidget* parent)
    : QStackedWidget(parent), document_(document), text_(new EmptyState), button_(new QPushButton) {
  text_->setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Preferred);
  theme::makePrimary(*button_);
  auto* page = new QWidget;
  auto* layout = new QVBoxLayout(page);
  layout->addStretch(2);
  layout->addWidget(text_);
  layout->addWidget(button_, 0, Qt::AlignHCenter);
  layout->addStretch(3);
  addWidget(page);
  connect(button_, &QPushButton::clicked, this, [this] {
    if (remedy_ == Remedy::Int8) {
      emit int8Requested();
    } else {
      emit samplesRequested();
    }
  });
}

void ResultWorkspace::showHint(const Hint& hint) {
  const QString unfinished = whyUnfinished(document_);
  remedy_ = unfinished.isEmpty() ? hint.remedy : Remedy::None;
  text_->setText(unfinished.isEmpty() ? hint.text : unfinished);
  button_->setText(remedy_ == Remedy::Int8 ? "Quantize to int8" : "Choose samples…");
  button_->setVisible(remedy_ != Remedy::None);
  setCurrentIndex(0);
}

}  // namespace lowerdeck
