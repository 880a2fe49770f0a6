#pragma once

#include <QDialog>

#include "core/project/recipe.h"
#include "ui/theme/choice_box.h"

class QFormLayout;
class QLineEdit;
class QPushButton;

namespace lowerdeck {

class Document;
class PlainLabel;

// A form that edits a copy of the recipe. OK makes that one undoable change.
class RecipeDialog : public QDialog {
  Q_OBJECT

 public:
  void accept() override;
  void open() override;

 protected:
  RecipeDialog(Document& document, const QString& title, QWidget* parent);

  Document& document() const { return document_; }
  QFormLayout& form() const { return *form_; }
  void addHeading(const QString& text);
  QLineEdit* addField(const QString& label, const QString& text, const QString& placeholder = {});
  template <class T>
  ChoiceBox<T>* addChoice(const QString& label, const std::vector<std::pair<QString, T>>& choices,
                          const T& value) {
    auto* box = new ChoiceBox<T>(label, choices);
    box->setValue(value);
    addRow(label, box);
    connect(box, &QComboBox::currentIndexChanged, this, &RecipeDialog::edited);
    return box;
  }
  void addRow(const QString& label, QWidget* control);

  // Shows what is wrong with the form above the buttons, and returns the recipe if nothing is.
  std::optional<Recipe> validate();
  void setAcceptable(bool acceptable);

  // Call it whenever a control changes.
  virtual void edited() { validate(); }

 private:
  virtual Result<Recipe> readForm() const = 0;

  Document& document_;
  QFormLayout* form_;
  PlainLabel* error_;
  QPushButton* ok_;
};

}  // namespace lowerdeck
