#pragma once

#include <QList>
#include <QObject>
#include <functional>
#include <list>

#include "ui/state/job_runner.h"

class QAction;
class QKeySequence;
class QMenu;

namespace lowerdeck {

class PanePair;

// The commands of a pair of panes: find, fold, open, colour and export.
class GraphActions : public QObject {
  Q_OBJECT

 public:
  GraphActions(PanePair& panes, JobRunner& jobs);

  // For the View and File menus.
  QList<QAction*> viewActions() const;
  QList<QAction*> exportActions() const { return {exportGraph_, exportPair_}; }
  void fillContextMenu(QMenu& menu) const;
  // For the header of a pane.
  QWidget* makeButtons();

  // Writes the file in the background. `done` is not called if the panes are gone by then.
  void exportPicture(const QString& path, bool pair, std::function<void(Result<void>)> done);

 private:
  QAction* add(const QString& text, const QList<QKeySequence>& keys, std::function<void()> run);
  void addColorMenu();
  void chooseFile(bool pair);
  void refresh();

  PanePair& panes_;
  JobRunner& jobs_;
  QAction* find_;
  QAction* open_;
  QAction* leave_;
  QAction* fold_;
  QAction* foldAll_;
  QAction* unfoldAll_;
  QAction* exportGraph_;
  QAction* exportPair_;
  QMenu* colorMenu_;
  std::list<JobRunner::Lane> exportLanes_;  // One each, so that no export replaces another.
};

}  // namespace lowerdeck
