#pragma once

#include <QObject>
#include <deque>
#include <functional>
#include <optional>

#include "core/project/editing/checked_edit.h"
#include "ui/state/document.h"

namespace lowerdeck {

// Checks edits in the background, and puts those that pass into the document's recipe.
class Editor : public QObject {
  Q_OBJECT

 public:
  Editor(Document& document, QObject* parent);

  Document& document() const { return document_; }
  // The source after the edits of the current recipe, even while its conversion is still running.
  const Graph& edited() const;

  // Calls `done` unless the lane is given another job first. It changes nothing.
  void check(JobRunner::Lane& lane, const Edit& edit,
             std::function<void(const Result<CheckedEdits>&)> done);
  // One undoable change. The cursor goes to the edit's step once that is there.
  void commit(const CheckedEdits& checked);
  // Both, with refused() if the check fails. It waits for the edits that were given before.
  void apply(const Edit& edit);

  void remove(size_t index);

 signals:
  void accepted(const lowerdeck::Edit& edit, const lowerdeck::StepCheck& effect);
  void refused(const lowerdeck::Edit& edit, const QString& reason);

 private:
  void applyNext();
  void showNewStep();

  Document& document_;
  JobRunner::Lane lane_;
  std::deque<Edit> waiting_;             // The first is being checked.
  std::optional<CheckedEdits> awaited_;  // The last commit, until its conversion is on show.
  bool goesToStep_ = false;
};

}  // namespace lowerdeck
