#include "ui/panels/steps/range_dialog.h"

#include <QBoxLayout>
#include <QDialogButtonBox>
#include <QPushButton>
#include <QSpinBox>

#include "ui/state/document.h"
#include "ui/theme/choice_box.h"
#include "ui/theme/labels.h"
#include "ui/theme/text.h"

namespace lowerdeck {

RangeDialog::RangeDialog(Document& document, QWidget* parent)
    : QDialog(parent), document_(document) {
  setWindowTitle("Compare two points");
  setAttribute(Qt::WA_DeleteOnClose);
  auto* column = new QVBoxLayout(this);
  column->setContentsMargins(20, 16, 20, 16);
  column->addWidget(new PlainLabel("Each point is the graph after so many steps; 0 is the source.",
                                   theme::bodyFont(), theme::kMuted));
  QSpinBox* before = addPoint(*column, "Before", document.cursor().before);
  QSpinBox* after = addPoint(*column, "After", document.cursor().after);
  auto* buttons = new QDialogButtonBox(QDialogButtonBox::Ok | QDialogButtonBox::Cancel);
  theme::makePrimary(*buttons->button(QDialogButtonBox::Ok));
  column->addSpacing(theme::kMargin);
  column->addWidget(buttons);
  before->setFocus();
  before->selectAll();

  connect(buttons, &QDialogButtonBox::accepted, this, &QDialog::accept);
  connect(buttons, &QDialogButtonBox::rejected, this, &QDialog::reject);
  connect(&document, &Document::opened, this, &QDialog::reject);
  connect(this, &QDialog::accepted, this, [this, before, after] {
    const int64_t last = document_.timeline().stepCount();
    document_.setCursor(Cursor::between(std::min<int64_t>(before->value(), last),
                                        std::min<int64_t>(after->value(), last)));
  });
}

QSpinBox* RangeDialog::addPoint(QBoxLayout& column, const QString& name, int64_t state) {
  std::vector<std::pair<QString, int64_t>> ends{{"The source", 0}};
  for (const PassRecord& pass : document_.timeline().passes()) {
    if (pass.end > pass.begin) ends.emplace_back("End of " + qText(pass.info.title), pass.end);
  }
  auto* passes = new ChoiceBox<int64_t>(name + " pass", ends);
  passes->setPlaceholderText("Within a pass");
  auto* steps = new QSpinBox;
  steps->setAccessibleName(name);
  steps->setRange(0, static_cast<int>(document_.timeline().stepCount()));
  steps->setValue(static_cast<int>(state));
  steps->setMinimumWidth(100);
  const auto nameThePoint = [passes, steps] {
    passes->setCurrentIndex(-1);
    passes->setValue(steps->value());
  };
  nameThePoint();
  connect(steps, &QSpinBox::valueChanged, passes, nameThePoint);
  connect(passes, &QComboBox::activated, steps,
          [passes, steps] { steps->setValue(static_cast<int>(passes->value())); });

  auto* label = new PlainLabel(name);
  label->setFixedWidth(56);
  auto* row = new QHBoxLayout;
  column.addLayout(row);
  row->addWidget(label);
  row->addWidget(steps);
  row->addWidget(passes, 1);
  return steps;
}

}  // namespace lowerdeck
