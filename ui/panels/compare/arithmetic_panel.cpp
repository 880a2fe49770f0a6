#include "ui/panels/compare/arithmetic_panel.h"

#include <QPushButton>

#include "core/backends/backends.h"
#include "ui/theme/labels.h"
#include "ui/theme/section_header.h"
#include "ui/theme/text.h"
#include "ui/theme/text_table.h"

namespace lowerdeck {
namespace {

constexpr int kTraceColumns = 4;

QStringList traceCells(const QString& step, const TracedNumber& number) {
  return {step, integerText(number.integer), numberText(number.real, 5),
          number.inFloat ? numberText(*number.inFloat, 5) : QString()};
}

// "(input + 128)"
QString centredText(const QString& code, int32_t zeroPoint) {
  if (zeroPoint == 0) return code;
  return QString("(%1 %2 %3)")
      .arg(code, zeroPoint < 0 ? "+" : "−", integerText(std::abs(zeroPoint)));
}

QString productText(const ArithmeticTrace& trace, const QString& weight, const QString& input) {
  return centredText(weight, trace.weights.zeroPoint) + " × " +
         centredText(input, trace.input.zeroPoint);
}

void addProductRows(TextTable& table, const ArithmeticTrace& trace) {
  const QString sum =
      QString("Σ %1, %2 %3")
          .arg(productText(trace, "weight", "input"), integerText(std::ssize(trace.taps)),
               trace.taps.size() == 1 ? "tap" : "taps");
  QList<QTreeWidgetItem*> rows;
  for (const TracedTap& tap : trace.taps) {
    const QString place = QString("[%1, %2, %3]   ").arg(tap.row).arg(tap.column).arg(tap.depth);
    const QString product =
        productText(trace, integerText(tap.weight.integer), integerText(tap.input.integer));
    auto* row = new QTreeWidgetItem(traceCells(place + product, tap.product));
    for (int column = 0; column < kTraceColumns; ++column) {
      TextTable::setColor(*row, column, theme::kMuted);
      if (column > 0) row->setTextAlignment(column, Qt::AlignRight | Qt::AlignVCenter);
    }
    if (tap.weight.inFloat && tap.input.inFloat) {
      row->setToolTip(kTraceColumns - 1, numberText(*tap.weight.inFloat, 5) + " × " +
                                             numberText(*tap.input.inFloat, 5));
    }
    rows << row;
  }
  table.addRow(traceCells(sum, trace.sum))->addChildren(rows);
}

void addRescalingRows(TextTable& table, const ArithmeticTrace& trace) {
  if (trace.factor) {
    table.addRow(
        traceCells("× " + numberText(*trace.factor, 7) + " in float, rounded", trace.rescaled));
    return;
  }
  const int shift = trace.multiplier.shift;
  const QString times = "× " + integerText(trace.multiplier.value) + " / 2³¹";
  const QString left = shift > 0 ? QString("shift left by %1, ").arg(shift) : QString();
  const QString right = QString("shift right by %1, rounded").arg(std::max(-shift, 0));
  if (trace.multiplied) {
    table.addRow(traceCells(left + times + ", rounded", *trace.multiplied));
    table.addRow(traceCells(right, trace.rescaled));
  } else {
    table.addRow(traceCells(left + times + ", " + right, trace.rescaled));
  }
}

void addTraceRows(TextTable& table, const ArithmeticTrace& trace) {
  addProductRows(table, trace);
  table.addRow(traceCells("+ bias " + integerText(trace.bias.integer), trace.accumulator));
  addRescalingRows(table, trace);
  table.addRow(traceCells("+ zero point " + integerText(trace.output.zeroPoint), trace.unclamped));
  QTreeWidgetItem* result = table.addRow(
      traceCells("clamp to " + integerText(trace.clamp.low) + " … " + integerText(trace.clamp.high),
                 trace.result));
  for (int column = 0; column < kTraceColumns; ++column)
    result->setFont(column, theme::strongFont());
}

}  // namespace

ArithmeticPanel::ArithmeticPanel(QWidget* parent)
    : QWidget(parent),
      header_(new SectionHeader),
      steps_(new TextTable({"", "integer", "means", "float"}, TextTable::Height::Scroll)),
      error_(new EmptyState) {
  steps_->setAccessibleName("Arithmetic");
  steps_->setRootIsDecorated(true);
  steps_->setItemsExpandable(true);
  steps_->setIndentation(16);
  auto* close = new QPushButton("Close");
  header_->addControl(close);
  error_->hide();
  fillWith(*this, stackOf({header_, steps_, error_}));
  connect(close, &QPushButton::clicked, this, &ArithmeticPanel::closed);
}

void ArithmeticPanel::showTrace(const QString& title, const Result<ArithmeticTrace>& trace,
                                const QString& reference) {
  const bool expanded = steps_->topLevelItemCount() > 0 && steps_->topLevelItem(0)->isExpanded();
  header_->setTitle(title);
  header_->setNote({});
  steps_->clear();
  steps_->setVisible(trace.has_value());
  error_->setVisible(!trace);
  if (!trace) return error_->setText(qText(trace.error().message));

  header_->setNote(QString("%1-bit accumulator, %2 rounding")
                       .arg(trace->accumulatorBits)
                       .arg(trace->multiplied ? "double" : "single"));
  steps_->headerItem()->setText(kTraceColumns - 1, reference);
  addTraceRows(*steps_, *trace);
  steps_->topLevelItem(0)->setExpanded(expanded);
}

}  // namespace lowerdeck
