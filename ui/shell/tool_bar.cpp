#include "ui/shell/tool_bar.h"

#include <QAction>
#include <QPushButton>

#include "ui/models/scheme_names.h"
#include "ui/state/document.h"
#include "ui/theme/labels.h"
#include "ui/theme/text.h"

namespace lowerdeck {
namespace {

// "Samples: 200 + 734…" counts those that calibrate and those that judge.
QString samplesButtonText(const Document& document) {
  QStringList counts;
  if (document.isOpen() && document.conversion()->calibration) {
    counts << integerText(document.conversion()->calibration->sampleCount);
  }
  if (document.evaluation() && (counts.isEmpty() || !document.recipe().samples.empty())) {
    counts << integerText(document.evaluation()->comparison.sampleCount);
  }
  return counts.isEmpty() ? "Samples…" : "Samples: " + counts.join(" + ") + "…";
}

bool cameQuantized(const Document& document) {
  return document.isOpen() &&
         std::ranges::any_of(document.conversion()->floatGraph.values(),
                             [](const Value* value) { return value->type.quant.has_value(); });
}

}  // namespace

ToolBar::ToolBar(Document& document, const Actions& actions, QWidget* parent)
    : QToolBar(parent),
      document_(document),
      target_(new ChoiceBox<Target>("Target", namedTargets())),
      precision_(new ChoiceBox<Precision>("Precision", namedPrecisions())) {
  precision_->setToolTip(
      "fp16: float16 weights\ndynamic: int8 weights, float activations\n"
      "int16: int8 weights, int16 activations\nint8: int8 weights and activations\n"
      "int4: int4 weights, int8 activations");
  setMovable(false);
  setContextMenuPolicy(Qt::PreventContextMenu);

  addButton(actions.open, "Open…");
  addButton(actions.undo, "↶");
  addButton(actions.redo, "↷");
  addSeparator();
  for (QAction* workspace : actions.workspaces) addButton(workspace, workspace->iconText());

  auto* gap = new QWidget;
  gap->setSizePolicy(QSizePolicy::Expanding, QSizePolicy::Preferred);
  addWidget(gap);
  addChoice("Target", target_);
  addChoice("Precision", precision_);
  addButton(actions.options, "Options…");
  samples_ = addButton(actions.samples, {});
  // The counts come and go, and the controls beside them should stay where they are.
  samples_->setMinimumWidth(samples_->fontMetrics().horizontalAdvance("Samples: 000 + 000…") +
                            2 * theme::kMargin + 2);
  theme::makePrimary(*addButton(actions.exportModel, "Export…"));

  connect(target_, &QComboBox::activated, this, [this] {
    Recipe recipe = document_.recipe();
    recipe.passes.target = target_->value();
    document_.setRecipe(recipe);
  });
  connect(precision_, &QComboBox::activated, this, [this] {
    emit precisionRequested(precision_->value());
    refresh();
  });
  connect(&document, &Document::conversionChanged, this,
          [this] { precision_->setItemText(0, cameQuantized(document_) ? "as is" : "float"); });
  connect(&document, &Document::activityChanged, this, &ToolBar::refresh);
  refresh();
}

QPushButton* ToolBar::addButton(QAction* action, const QString& text) {
  auto* button = new QPushButton(text);
  const QString name = action->iconText().remove("…");
  button->setAccessibleName(name);
  button->setToolTip(name + " (" + action->shortcut().toString(QKeySequence::NativeText) + ")");
  button->setCheckable(action->isCheckable());
  button->setFocusPolicy(Qt::TabFocus);
  if (action->isCheckable()) {
    button->setMinimumWidth(QFontMetrics(theme::strongFont()).horizontalAdvance(text) +
                            2 * theme::kMargin + 2);
  }
  // The tool bar enables a widget as it does the action that holds its place.
  QAction* place = addWidget(button);
  const auto follow = [action, button, place] {
    place->setEnabled(action->isEnabled());
    button->setChecked(action->isChecked());
  };
  connect(action, &QAction::changed, button, follow);
  connect(button, &QPushButton::clicked, action, [action, follow] {
    action->trigger();
    follow();
  });
  follow();
  return button;
}

void ToolBar::addChoice(const QString& label, QComboBox* choice) {
  addWidget(new PlainLabel(label, theme::bodyFont(), theme::kMuted));
  addWidget(choice);
}

void ToolBar::refresh() {
  target_->setEnabled(document_.isOpen());
  precision_->setEnabled(document_.isOpen());
  target_->setValue(document_.recipe().passes.target);
  precision_->setValue(document_.recipe().quantize);
  samples_->setText(samplesButtonText(document_));
}

}  // namespace lowerdeck
