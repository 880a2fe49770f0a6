#include "ui/shell/banner.h"

#include "core/base/text.h"
#include "core/project/editing/replay.h"
#include "ui/shell/messages.h"
#include "ui/state/document.h"
#include "ui/theme/text.h"

namespace lowerdeck {
namespace {

QString stageName(Problem::Stage stage) {
  switch (stage) {
    case Problem::Stage::Convert:
      return "The conversion";
    case Problem::Stage::Quantize:
      return "Quantization";
    case Problem::Stage::Check:
      return "The check of the steps";
    case Problem::Stage::Compare:
      break;
  }
  return "The comparison";
}

// The first input whose shape the passes could not fix, as a sentence; or nothing.
QString freeInputText(const Conversion& conversion) {
  const Graph& source = conversion.timeline.edited();
  for (const Port& port : conversion.floatGraph.inputs()) {
    const auto original = std::ranges::find(source.inputs(), port.name, &Port::name);
    if (conversion.floatGraph.type(port.value).hasStaticShape() ||
        original == source.inputs().end())
      continue;
    // In the source's axis order, which is how the dialog takes it.
    return qText(fmt::format("Input '{}' is {}. Give its free dimensions in Model options.",
                             port.name, typeText(source.type(original->value))));
  }
  return {};
}

}  // namespace

Banner::Banner(Document& document, QWidget* parent)
    : NoticeBar("Problem", parent), document_(document) {
  connect(&document, &Document::activityChanged, this, &Banner::refresh);
}

void Banner::refresh() {
  if (document_.problem()) return showProblem(*document_.problem());
  if (document_.isConverting()) return hide();
  document_.conversion()->blockers.empty() ? showFailedCheck() : showBlockers();
}

void Banner::showProblem(const Problem& problem) {
  if (problem.error.cancelled) {
    report(stageName(problem.stage) + " was cancelled.");
  } else {
    report(stageName(problem.stage) + " failed: " + qText(problem.error.message));
    if (problem.stage == Problem::Stage::Convert) {
      offer("Model options…", [this] { emit optionsRequested(); });
    } else {
      offer("Samples…", [this] { emit samplesRequested(); });
    }
  }
  offer("Run again", [this] { document_.resume(); });
}

void Banner::showBlockers() {
  const Conversion& conversion = *document_.conversion();
  const Blocker& first = conversion.blockers.front();
  if (conversion.timeline.passes().empty()) return report(qText(first.message()));

  if (first.unmatched) {
    report("Nothing can be exported. " + qText(first.message()));
    if (std::ranges::count(conversion.edits, EditRecord::State::Unmatched, &EditRecord::state) >
        0) {
      offer("All edits…", [this] { emit editsRequested(); });
    }
    return offer("Skip unmatched", [this] {
      Recipe recipe = document_.recipe();
      recipe.skipUnmatched = true;
      document_.setRecipe(std::move(recipe));
    });
  }
  const auto refused =
      std::ranges::find(conversion.edits, EditRecord::State::Refused, &EditRecord::state);
  if (refused != conversion.edits.end()) {
    report("Nothing can be exported. " +
           qText(reportOf(conversion, refused - conversion.edits.begin())));
    return offer("All edits…", [this] { emit editsRequested(); });
  }

  const QString count = qText(countText(std::ssize(conversion.blockers), "blocker"));
  const QString freeInput = freeInputText(conversion);
  report("No " + qText(extensionOf(conversion.recipe.deviceFormat())) + " yet, " + count + ". " +
         (freeInput.isEmpty() ? qText(first.message()) : freeInput));
  offer("Model options…", [this] { emit optionsRequested(); });
  if (first.node != NodeId::None && freeInput.isEmpty()) {
    offer("Show node", [this, node = first.node] {
      const Timeline& timeline = document_.timeline();
      document_.setCursor(Cursor::atPass(timeline, std::ssize(timeline.passes()) - 1));
      document_.select(node);
      emit stepsRequested();
    });
  }
  offer("List all", [this, count] {
    std::vector<std::string> messages;
    for (const Blocker& blocker : document_.conversion()->blockers)
      messages.push_back(blocker.message());
    showList(window(), count, messages);
  });
}

void Banner::showFailedCheck() {
  const std::vector<StepCheck>& checks = document_.checks();
  const auto failed = std::ranges::find(checks, Verdict::Failed, &StepCheck::verdict);
  if (failed == checks.end()) return hide();
  const int64_t index = failed - checks.begin();
  report(qText(fmt::format("Step {} fails its check, so the export may be wrong. {}", index + 1,
                           failed->detail)));
  offer("Show step", [this, index] {
    document_.setCursor(Cursor::atStep(index));
    emit stepsRequested();
  });
}

void Banner::report(const QString& text) {
  const QString line = text.simplified();
  warn(line);
  if (line.size() <= kMostCharacters) return;
  offer("Read all", [this, text] { showMessage(window(), "The whole message", text); });
}

}  // namespace lowerdeck
