#pragma once

#include <QList>
#include <QObject>

#include "ui/panels/edit/edit_site.h"
#include "ui/panels/edit/editor.h"

class QAction;
class QMenu;

namespace lowerdeck {

class StepsWorkspace;
struct EditCommand;

// The ways to an edit: the Edit menu, the graph's and the step list's context menus, the
// inspector's buttons, and a double click on a row of the inspector or of the channel table.
class EditActions : public QObject {
  Q_OBJECT

 public:
  EditActions(Editor& editor, StepsWorkspace& steps, QWidget* window);

  // For the Edit menu, with separators. They act on the selection, and ask where there is none.
  const QList<QAction*>& menuActions() const { return menuActions_; }
  void showList();

 private:
  EditSite selected() const;
  void addMenuActions(StepsWorkspace& steps);
  void addInspectorButton(QWidget& page, const QString& name,
                          const std::function<EditSite()>& site);
  void followDoubleClicks(StepsWorkspace& steps);
  void addCommandsFor(QMenu& menu, const EditSite& site);
  void start(const EditCommand& command, const EditSite& site);

  Editor& editor_;
  QWidget* window_;
  QList<QAction*> menuActions_;
};

}  // namespace lowerdeck
