#pragma once

#include <QToolBar>

#include "core/project/recipe.h"
#include "ui/shell/actions.h"
#include "ui/theme/choice_box.h"

class QPushButton;

namespace lowerdeck {

class Document;

// Open, undo and the workspaces on the left; the recipe's main settings and Export on the right.
class ToolBar : public QToolBar {
  Q_OBJECT

 public:
  ToolBar(Document& document, const Actions& actions, QWidget* parent = nullptr);

 signals:
  // It may need samples first, so the tool bar does not set it.
  void precisionRequested(lowerdeck::Precision precision);

 private:
  QPushButton* addButton(QAction* action, const QString& text);
  void addChoice(const QString& label, QComboBox* choice);
  void refresh();

  Document& document_;
  ChoiceBox<Target>* target_;
  ChoiceBox<Precision>* precision_;
  QPushButton* samples_ = nullptr;
};

}  // namespace lowerdeck
