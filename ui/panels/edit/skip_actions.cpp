#include "ui/panels/edit/skip_actions.h"

#include <QContextMenuEvent>
#include <QMenu>

#include "core/rules/fixes/widen.h"
#include "core/rules/passes.h"
#include "ui/panels/steps/step_list.h"
#include "ui/theme/text.h"

namespace lowerdeck {
namespace {

void offerEdit(QMenu& menu, Editor& editor, const std::string& text, const Edit& edit) {
  menu.addAction(menuText(text), &editor, [&editor, edit] { editor.apply(edit); });
}

// The recipe may be ahead of the conversion on show, so the edit is looked up when it is wanted.
void offerRemoval(QMenu& menu, Editor& editor, const std::string& text, const Edit& edit) {
  menu.addAction(menuText(text), &editor, [&editor, edit] {
    const std::vector<Edit>& edits = editor.document().recipe().edits;
    const auto found = std::find(edits.rbegin(), edits.rend(), edit);
    if (found != edits.rend()) editor.remove(edits.rend() - found - 1);
  });
}

void offerSwitchingOn(QMenu& menu, Editor& editor, const PassRecord& pass) {
  for (const Edit& edit : editor.document().recipe().edits) {
    const auto* skip = std::get_if<edit::SkipRule>(&edit);
    if (!skip) continue;
    const Skips own{.rules = {{skip->rule, skip->node}}};
    if (std::ranges::any_of(pass.skipped, [&](const RuleSite& site) { return own.covers(site); })) {
      const std::string place = skip->node.empty() ? "" : " at '" + skip->node + "'";
      offerRemoval(menu, editor, fmt::format("Switch On {}{}", skip->rule, place), edit);
    }
  }
}

// Sends a context menu event to the row under the mouse, or for the Menu key to the current one.
class SkipMenuFilter : public QObject {
 public:
  SkipMenuFilter(StepList& list, Editor& editor) : QObject(&list), list_(list), editor_(editor) {}

  bool eventFilter(QObject* watched, QEvent* event) override {
    if (event->type() != QEvent::ContextMenu) return false;
    const auto& request = *static_cast<QContextMenuEvent*>(event);
    const bool byMouse = watched == list_.viewport();
    const QModelIndex row = byMouse ? list_.indexAt(request.pos()) : list_.currentIndex();
    const auto destination = row.isValid() ? list_.steps().destinationOf(row) : std::nullopt;
    if (!destination) return true;
    list_.setCurrentIndex(row);
    auto* menu = new QMenu(&list_);
    menu->setAttribute(Qt::WA_DeleteOnClose);
    addSkipActions(*menu, editor_, destination->cursor);
    const QPoint below = list_.viewport()->mapToGlobal(list_.visualRect(row).bottomLeft());
    menu->isEmpty() ? menu->deleteLater() : menu->popup(byMouse ? request.globalPos() : below);
    return true;
  }

 private:
  StepList& list_;
  Editor& editor_;
};

}  // namespace

void addSkipActions(QMenu& menu, Editor& editor, const Cursor& cursor) {
  const bool isAtStep = cursor.kind == Cursor::Kind::Step;
  if (!isAtStep && cursor.kind != Cursor::Kind::Pass) return;
  const Conversion& conversion = *editor.document().conversion();
  const Timeline& timeline = conversion.timeline;
  for (size_t i = 0; isAtStep && i < conversion.edits.size(); ++i) {
    if (conversion.edits[i].step != cursor.index) continue;
    return offerRemoval(menu, editor, "Remove This Edit", conversion.recipe.edits[i]);
  }
  const PassRecord& pass =
      isAtStep ? timeline.passOf(cursor.index) : timeline.passes()[cursor.index];
  const auto isThisPass = [&](const FloatPass& other) { return other.info.name == pass.info.name; };
  const bool isFloatPass = std::ranges::any_of(kFloatPasses, isThisPass);

  if (isAtStep && (isFloatPass || isRepairRule(timeline.step(cursor.index).rule.name))) {
    const Step& step = timeline.step(cursor.index);
    const std::string rule(step.rule.name);
    offerEdit(menu, editor, "Skip This Step", edit::SkipRule{rule, step.site});
    offerEdit(menu, editor, fmt::format("Switch Off the Rule “{}”", step.rule.title),
              edit::SkipRule{rule});
  }
  const edit::SkipPass skip{std::string(pass.info.name)};
  if (pass.switchedOff) {
    offerRemoval(menu, editor, fmt::format("Switch On the Pass “{}”", pass.info.title), skip);
  } else if ((isFloatPass && pass.info.name != kLowerPass.name) || isLastPass(pass.info.name)) {
    offerEdit(menu, editor, fmt::format("Switch Off the Pass “{}”", pass.info.title), skip);
  }
  offerSwitchingOn(menu, editor, pass);
}

void offerSkipsIn(StepList& list, Editor& editor) {
  auto* filter = new SkipMenuFilter(list, editor);
  list.installEventFilter(filter);
  list.viewport()->installEventFilter(filter);
}

}  // namespace lowerdeck
