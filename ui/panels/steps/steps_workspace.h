#pragma once

#include <QList>
#include <QWidget>

#include "core/base/result.h"

class QAction;

namespace lowerdeck {

class Document;
class GraphPanes;

// The passes on the left, the graph before and after in the centre, and the inspector on the right.
class StepsWorkspace : public QWidget {
  Q_OBJECT

 public:
  explicit StepsWorkspace(Document& document, QWidget* parent = nullptr);

  // For the Step and View menus, with their shortcuts and separators.
  const QList<QAction*>& stepActions() const { return stepActions_; }
  const QList<QAction*>& viewActions() const { return viewActions_; }

  // For the File menu.
  QList<QAction*> exportActions() const;
  GraphPanes& panes() const { return *panes_; }

  // Saves the whole graph at the cursor, or with `pair` the graphs before and after it, as an SVG,
  // a PNG or a PDF. It handles events until the file is written.
  Result<void> saveGraph(const QString& path, bool pair = false) const;

 signals:
  void hidden();

 protected:
  void showEvent(QShowEvent* /*event*/) override { setShortcutContext(Qt::WindowShortcut); }
  void hideEvent(QHideEvent* event) override;

 private:
  // Behind another workspace, the arrow keys must be left to that one.
  void setShortcutContext(Qt::ShortcutContext context);

  Document& document_;
  GraphPanes* panes_;
  QList<QAction*> stepActions_;
  QList<QAction*> viewActions_;
};

}  // namespace lowerdeck
