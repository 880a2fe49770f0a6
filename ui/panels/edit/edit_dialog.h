#pragma once

#include <QDialog>
#include <QTimer>
#include <functional>

#include "ui/panels/edit/edit_site.h"
#include "ui/panels/edit/editor.h"
#include "ui/theme/theme.h"

class QCheckBox;
class QComboBox;
class QFormLayout;
class QLineEdit;

namespace lowerdeck {

class NamePicker;
class PlainLabel;

// A form for one edit. While the user types, it checks the edit and says why it would be refused,
// or how far the outputs would move. The functions of forms.h fill it.
class EditDialog : public QDialog {
  Q_OBJECT

 public:
  EditDialog(Editor& editor, EditSite site, const QString& title, QWidget* parent);

  const Document& document() const { return editor_.document(); }
  const EditSite& site() const { return site_; }
  const Graph& graph() const { return site_.graph; }

  // Each adds a row whose changes start a new check.
  QLineEdit* addField(const QString& label, const QString& text, const QString& placeholder = {});
  NamePicker* addPicker(const QString& label, const std::vector<std::string>& names,
                        const std::string& current);
  QComboBox* addChoice(const QString& label, const QStringList& choices, int current);
  QCheckBox* addFlag(const QString& label, bool checked);
  void addRow(const QString& label, QWidget* control);
  void addNote(const QString& text);

  // The rows that `addRows` adds come last, and are made anew whenever the picker's name changes.
  void addRowsFor(NamePicker* picker, const std::function<void(const std::string&)>& addRows);

  void setReader(std::function<Result<Edit>()> read) { read_ = std::move(read); }
  // In place of a reader, for a form that cannot give an edit as it stands.
  void setError(const Error& error);
  // The control that has the focus first, if that is not the first one.
  void startAt(QWidget* control) { first_ = control; }
  void edited();

  void open() override;
  void accept() override;

 private:
  void check(bool thenApply);
  void say(const QString& text, theme::Color color);

  Editor& editor_;
  EditSite site_;
  QFormLayout* form_;
  PlainLabel* verdict_;
  QList<QPushButton*> buttons_;
  QPointer<QWidget> first_;
  std::function<Result<Edit>()> read_;
  QTimer pause_;
  JobRunner::Lane lane_;
  std::optional<CheckedEdits> passed_;  // The check of the form as it is now.
};

}  // namespace lowerdeck
