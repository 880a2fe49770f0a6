#include "ui/panels/compare/figure_row.h"

#include <QHBoxLayout>

#include "core/run/comparison.h"
#include "ui/theme/labels.h"
#include "ui/theme/section_header.h"
#include "ui/theme/text.h"

namespace lowerdeck {

FigureRow::FigureRow(QWidget* parent) : QWidget(parent) {
  auto* row = new QHBoxLayout(this);
  row->setContentsMargins(16, 11, 16, 11);
  row->setSpacing(44);
  for (Figure& figure : figures_) {
    figure = {new PlainLabel({}, theme::bodyFont(), theme::kMuted),
              new PlainLabel({}, theme::figureFont())};
    row->addWidget(stackOf({figure.caption, figure.value}));
  }
  row->addStretch();
  setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Fixed);
}

void FigureRow::showComparison(const Comparison& comparison, const QString& precision) {
  std::vector<std::pair<QString, QString>> shown;
  if (comparison.accuracy) {
    shown.emplace_back(comparison.againstDequantized ? "Dequantized top-1" : "Float top-1",
                       percentText(comparison.accuracy->floatTop1));
    shown.emplace_back(precision + " top-1", percentText(comparison.accuracy->convertedTop1));
  }
  if (comparison.answers.empty()) {
    shown.emplace_back("Samples", integerText(comparison.sampleCount));
  } else {
    shown.emplace_back("Answers changed", integerText(comparison.changedAnswers()) + " of " +
                                              integerText(comparison.sampleCount));
  }
  if (!comparison.outputs.empty()) {
    const double worst = std::ranges::min(comparison.outputs, {}, &OutputComparison::sqnrDb).sqnrDb;
    shown.emplace_back(comparison.outputs.size() > 1 ? "Worst output SQNR" : "Output SQNR",
                       decibelText(worst));
  }

  for (size_t i = 0; i < figures_.size(); ++i) {
    figures_[i].value->parentWidget()->setVisible(i < shown.size());
    if (i >= shown.size()) continue;
    figures_[i].caption->setText(shown[i].first);
    figures_[i].value->setText(shown[i].second);
    figures_[i].value->setAccessibleName(shown[i].first);
  }
}

}  // namespace lowerdeck
