#include "ui/panels/edit/editor.h"

#include "ui/theme/text.h"

namespace lowerdeck {

Editor::Editor(Document& document, QObject* parent)
    : QObject(parent), document_(document), lane_(document.jobs(), "Checking the edit") {
  // Queued, so that every panel has seen the new timeline before the cursor moves in it.
  connect(&document, &Document::conversionChanged, this, &Editor::showNewStep,
          Qt::QueuedConnection);
  // A long calibration may end when the user has gone on to look at something else.
  connect(&document, &Document::cursorChanged, this, [this] { goesToStep_ = false; });
  connect(&document, &Document::opened, this, [this] {
    lane_.drop();
    waiting_.clear();
    awaited_.reset();
  });
}

const Graph& Editor::edited() const {
  const bool isAhead = awaited_ && awaited_->edited && awaited_->recipe == document_.recipe();
  return isAhead ? *awaited_->edited : document_.timeline().edited();
}

void Editor::check(JobRunner::Lane& lane, const Edit& edit,
                   std::function<void(const Result<CheckedEdits>&)> done) {
  lane.start([known = document_.conversion(), recipe = document_.recipe(),
              edit](const Task& task) { return checkEdits(*known, recipe, {&edit, 1}, task); },
             [this, &lane, edit, recipe = document_.recipe(),
              done = std::move(done)](const Result<CheckedEdits>& checked) {
               // An undo in the meantime must not be overwritten.
               const bool isCurrent =
                   recipe == document_.recipe() || (!checked && checked.error().cancelled);
               isCurrent ? done(checked) : check(lane, edit, done);
             });
}

void Editor::commit(const CheckedEdits& checked) {
  awaited_ = checked;
  goesToStep_ = true;
  document_.setRecipe(checked.recipe);
  emit accepted(checked.recipe.edits.back(), checked.effect);
}

void Editor::apply(const Edit& edit) {
  waiting_.push_back(edit);
  if (waiting_.size() == 1) applyNext();
}

void Editor::applyNext() {
  check(lane_, waiting_.front(), [this](const Result<CheckedEdits>& checked) {
    if (!checked && checked.error().cancelled) return waiting_.clear();
    if (checked) {
      commit(*checked);
    } else {
      emit refused(waiting_.front(), qText(checked.error().message));
    }
    waiting_.pop_front();
    if (!waiting_.empty()) applyNext();
  });
}

void Editor::remove(size_t index) { document_.setRecipe(withoutEdit(document_.recipe(), index)); }

void Editor::showNewStep() {
  const Conversion& conversion = *document_.conversion();
  if (!awaited_ || conversion.recipe != awaited_->recipe || conversion.edits.empty()) return;
  const EditRecord& record = conversion.edits.back();
  if (record.state == EditRecord::State::Pending) return;
  awaited_.reset();
  if (record.step && goesToStep_) document_.setCursor(Cursor::atStep(*record.step));
}

}  // namespace lowerdeck
