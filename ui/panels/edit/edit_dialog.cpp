#include "ui/panels/edit/edit_dialog.h"

#include <QCheckBox>
#include <QFormLayout>
#include <QLineEdit>
#include <QPushButton>
#include <QStyledItemDelegate>
#include <utility>

#include "ui/panels/edit/name_picker.h"
#include "ui/theme/labels.h"
#include "ui/theme/tall_dialog.h"
#include "ui/theme/text.h"

namespace lowerdeck {
namespace {

constexpr int kEditDialogWidth = 680;
constexpr int kTypingPauseMs = 250;
constexpr int kVerdictLines = 3;

}  // namespace

EditDialog::EditDialog(Editor& editor, EditSite site, const QString& title, QWidget* parent)
    : QDialog(parent),
      editor_(editor),
      site_(std::move(site)),
      form_(new QFormLayout),
      verdict_(new PlainLabel),
      buttons_{new QPushButton("Cancel"), new QPushButton("Apply")},
      lane_(editor.document().jobs()) {
  setWindowTitle(title);
  setAttribute(Qt::WA_DeleteOnClose);
  setMinimumWidth(kEditDialogWidth);
  form_->setHorizontalSpacing(16);
  form_->setVerticalSpacing(6);
  form_->setFieldGrowthPolicy(QFormLayout::AllNonFixedFieldsGrow);
  verdict_->setAccessibleName("Check");
  verdict_->setWordWrap(true);
  verdict_->setTextInteractionFlags(Qt::TextSelectableByMouse);
  verdict_->setAlignment(Qt::AlignTop);
  verdict_->setMinimumHeight(kVerdictLines * fontMetrics().lineSpacing());

  auto* buttons = new QHBoxLayout;
  buttons->addStretch();
  for (QPushButton* button : std::as_const(buttons_)) buttons->addWidget(button);
  auto* layout = new QVBoxLayout(this);
  layout->setContentsMargins(20, 16, 20, 16);
  layout->setSpacing(theme::kMargin);
  form_->setContentsMargins({});
  auto* rows = new QWidget;
  rows->setLayout(form_);
  layout->addWidget(rows, 1);
  layout->addWidget(verdict_);
  layout->addLayout(buttons);
  theme::makePrimary(*buttons_.back());
  buttons_.back()->setDefault(true);
  if (!site_.explanation.isEmpty()) addNote(site_.explanation);

  pause_.setSingleShot(true);
  pause_.setInterval(kTypingPauseMs);
  connect(&pause_, &QTimer::timeout, this, [this] { check(/*thenApply=*/false); });
  connect(buttons_.front(), &QPushButton::clicked, this, &QDialog::reject);
  connect(buttons_.back(), &QPushButton::clicked, this, &EditDialog::accept);
  connect(this, &QDialog::finished, this, [this] {
    pause_.stop();
    lane_.drop();
  });
  // An earlier edit may still arrive.
  connect(&editor.document(), &Document::recipeChanged, this, [this] { passed_.reset(); });
  connect(&editor.document(), &Document::opened, this, &QDialog::reject);
}

QLineEdit* EditDialog::addField(const QString& label, const QString& text,
                                const QString& placeholder) {
  auto* field = new QLineEdit(text);
  field->setPlaceholderText(placeholder);
  addRow(label, field);
  connect(field, &QLineEdit::textChanged, this, &EditDialog::edited);
  return field;
}

NamePicker* EditDialog::addPicker(const QString& label, const std::vector<std::string>& names,
                                  const std::string& current) {
  auto* picker = new NamePicker(label, names, current);
  addRow(label, picker);
  connect(picker, &QComboBox::currentTextChanged, this, &EditDialog::edited);
  return picker;
}

QComboBox* EditDialog::addChoice(const QString& label, const QStringList& choices, int current) {
  auto* box = new QComboBox;
  box->setItemDelegate(new QStyledItemDelegate(box));
  box->setSizeAdjustPolicy(QComboBox::AdjustToMinimumContentsLengthWithIcon);
  box->addItems(choices);
  box->setCurrentIndex(current);
  addRow(label, box);
  connect(box, &QComboBox::currentIndexChanged, this, &EditDialog::edited);
  return box;
}

QCheckBox* EditDialog::addFlag(const QString& label, bool checked) {
  auto* flag = new QCheckBox(label);
  flag->setChecked(checked);
  flag->setSizePolicy(QSizePolicy::Fixed, QSizePolicy::Fixed);
  form_->addRow("", flag);
  connect(flag, &QCheckBox::toggled, this, &EditDialog::edited);
  return flag;
}

void EditDialog::addRow(const QString& label, QWidget* control) {
  if (label.isEmpty()) return form_->addRow(control);
  constexpr int kLabelWidths[] = {110, 220};
  control->setAccessibleName(label);
  auto* name = new ElidedLabel(label);
  name->setFixedSize(std::clamp(name->sizeHint().width(), kLabelWidths[0], kLabelWidths[1]),
                     theme::kRowHeight + 2);
  form_->addRow(name, control);
}

void EditDialog::addNote(const QString& text) {
  auto* note = new PlainLabel(text, theme::bodyFont(), theme::kMuted);
  note->setWordWrap(true);
  form_->addRow(note);
}

void EditDialog::addRowsFor(NamePicker* picker,
                            const std::function<void(const std::string&)>& addRows) {
  const auto refill = [this, picker, addRows, kept = form_->rowCount()] {
    while (form_->rowCount() > kept) form_->removeRow(kept);
    addRows(picker->name());
    // Left to the layout they would appear a moment later, and a quick Tab would pass them by.
    for (int i = 0; i < form_->count(); ++i) form_->itemAt(i)->widget()->show();
    // The buttons were made first, but come last.
    for (QPushButton* button : std::as_const(buttons_)) setTabOrder(previousInFocusChain(), button);
    if (isVisible())
      QTimer::singleShot(0, this, [this] { resize(width(), heightForWidth(width())); });
  };
  connect(picker, &QComboBox::currentTextChanged, this, refill);
  refill();
}

void EditDialog::setError(const Error& error) {
  read_ = [error] { return Result<Edit>(Failure(error)); };
}

void EditDialog::edited() {
  passed_.reset();
  lane_.drop();
  pause_.start();
}

void EditDialog::open() {
  for (int row = 0; !first_ && row < form_->rowCount(); ++row) {
    const QLayoutItem* field = form_->itemAt(row, QFormLayout::FieldRole);
    if (field && field->widget()->focusPolicy() != Qt::NoFocus) first_ = field->widget();
  }
  resize(kEditDialogWidth, heightForWidth(kEditDialogWidth));
  scrollIfTooTall(*this, *form_->parentWidget());
  if (first_) first_->setFocus(Qt::TabFocusReason);
  QDialog::open();
  check(/*thenApply=*/false);
}

void EditDialog::accept() {
  if (!passed_) return check(/*thenApply=*/true);
  editor_.commit(*std::exchange(passed_, {}));
  QDialog::accept();
}

void EditDialog::check(bool thenApply) {
  pause_.stop();
  const Result<Edit> edit = read_();
  // A form that is not filled in yet is no mistake, until it is to be applied.
  if (!edit)
    return say((thenApply ? "✗ " : "") + qText(edit.error().message),
               thenApply ? theme::kBad : theme::kMuted);
  say("Checking…", theme::kMuted);
  editor_.check(lane_, *edit, [this, thenApply](const Result<CheckedEdits>& checked) {
    if (!checked) return say("✗ Refused. " + qText(checked.error().message), theme::kBad);
    passed_ = *checked;
    const bool moved = checked->effect.verdict == Verdict::Lossy;
    say((moved ? "≈ " : "✓ ") + qText(checked->effect.detail),
        moved ? theme::kWarning : theme::kGood);
    if (thenApply) accept();
  });
}

void EditDialog::say(const QString& text, theme::Color color) {
  verdict_->setText(text);
  verdict_->setColor(color);
  if (const int needed = heightForWidth(width()); needed > height()) resize(width(), needed);
}

}  // namespace lowerdeck
