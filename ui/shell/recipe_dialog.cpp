#include "ui/shell/recipe_dialog.h"

#include <QFormLayout>
#include <QLineEdit>
#include <QPushButton>

#include "ui/state/document.h"
#include "ui/theme/labels.h"
#include "ui/theme/tall_dialog.h"
#include "ui/theme/text.h"

namespace lowerdeck {

RecipeDialog::RecipeDialog(Document& document, const QString& title, QWidget* parent)
    : QDialog(parent),
      document_(document),
      form_(new QFormLayout),
      error_(new PlainLabel({}, theme::bodyFont(), theme::kBad)),
      ok_(new QPushButton("OK")) {
  setWindowTitle(title);
  setAttribute(Qt::WA_DeleteOnClose);
  form_->setHorizontalSpacing(16);
  form_->setVerticalSpacing(6);
  form_->setLabelAlignment(Qt::AlignLeft | Qt::AlignTop);
  error_->setAccessibleName("Error");
  error_->setWordWrap(true);
  error_->setMinimumHeight(2 * fontMetrics().lineSpacing());
  auto* cancel = new QPushButton("Cancel");
  theme::makePrimary(*ok_);
  ok_->setMinimumWidth(72);

  auto* buttons = new QHBoxLayout;
  buttons->addWidget(error_, 1);
  buttons->addWidget(cancel);
  buttons->addWidget(ok_);
  auto* layout = new QVBoxLayout(this);
  layout->setContentsMargins(20, 12, 20, 16);
  form_->setContentsMargins({});
  auto* rows = new QWidget;
  rows->setLayout(form_);
  layout->addWidget(rows);
  layout->addStretch();
  layout->addSpacing(theme::kMargin);
  layout->addLayout(buttons);
  ok_->setDefault(true);

  connect(ok_, &QPushButton::clicked, this, &RecipeDialog::accept);
  connect(cancel, &QPushButton::clicked, this, &QDialog::reject);
  // The form is about a model that is no longer there.
  connect(&document, &Document::opened, this, &QDialog::reject);
}

void RecipeDialog::addHeading(const QString& text) {
  auto* heading = new PlainLabel(text, theme::strongFont());
  heading->setContentsMargins(0, 8, 0, 2);
  form_->addRow(heading);
}

QLineEdit* RecipeDialog::addField(const QString& label, const QString& text,
                                  const QString& placeholder) {
  auto* field = new QLineEdit(text);
  field->setAccessibleName(label);
  field->setPlaceholderText(placeholder);
  addRow(label, field);
  connect(field, &QLineEdit::textChanged, this, &RecipeDialog::edited);
  return field;
}

void RecipeDialog::addRow(const QString& label, QWidget* control) {
  auto* name = new ElidedLabel(label);
  name->setFixedSize(110, theme::kRowHeight + 2);
  form_->addRow(name, control);
}

void RecipeDialog::open() {
  scrollIfTooTall(*this, *form_->parentWidget());
  // The buttons were made first, but come last.
  QWidget* first = nullptr;
  for (QLineEdit* field : findChildren<QLineEdit*>()) {
    if (!first && field->isEnabled()) first = field;
  }
  if (first) first->setFocus();
  edited();
  QDialog::open();
}

std::optional<Recipe> RecipeDialog::validate() {
  const Result<Recipe> recipe = readForm();
  error_->setText(recipe ? QString() : qText(recipe.error().message));
  setAcceptable(recipe.has_value());
  return recipe ? std::optional(*recipe) : std::nullopt;
}

void RecipeDialog::setAcceptable(bool acceptable) { ok_->setEnabled(acceptable); }

void RecipeDialog::accept() {
  const std::optional<Recipe> recipe = validate();
  if (!recipe) return;
  document_.setRecipe(*recipe);
  // The same settings may work now, if the files behind them were mended.
  if (document_.problem()) document_.resume();
  QDialog::accept();
}

}  // namespace lowerdeck
