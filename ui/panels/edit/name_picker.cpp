#include "ui/panels/edit/name_picker.h"

#include <QCompleter>
#include <QLineEdit>
#include <QListView>
#include <QStyledItemDelegate>

#include "ui/theme/text.h"

namespace lowerdeck {

NamePicker::NamePicker(const QString& label, const std::vector<std::string>& names,
                       const std::string& current) {
  QStringList texts;
  for (const std::string& name : names) texts << qText(name);
  setAccessibleName(label);
  setEditable(true);
  setInsertPolicy(NoInsert);
  setSizeAdjustPolicy(AdjustToMinimumContentsLengthWithIcon);
  setItemDelegate(new QStyledItemDelegate(this));  // The default one ignores the style sheet.
  static_cast<QListView*>(view())->setUniformItemSizes(true);
  addItems(texts);
  completer()->setCompletionMode(QCompleter::PopupCompletion);
  completer()->setFilterMode(Qt::MatchContains);
  lineEdit()->setAccessibleName(label);
  setCurrentIndex(static_cast<int>(texts.indexOf(qText(current))));
  setEditText(qText(current));
}

}  // namespace lowerdeck
