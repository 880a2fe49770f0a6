#include "ui/panels/steps/stepper.h"

#include <QScopedValueRollback>

#include "core/rewrite/lineage.h"
#include "ui/models/step_navigation.h"
#include "ui/panels/steps/inspected_node.h"

namespace lowerdeck {

Stepper::Stepper(Document& document, QObject* parent) : QObject(parent), document_(document) {
  connect(&timer_, &QTimer::timeout, this, &Stepper::advance);
  connect(&document, &Document::opened, this, [this] {
    mark_ = 0;
    timer_.stop();
  });
  connect(&document, &Document::conversionChanged, this, [this] {
    mark_ = std::min(mark_, document_.timeline().stepCount());
    emit changed();
  });
  connect(&document, &Document::cursorChanged, this, [this] {
    if (!advancing_) timer_.stop();
    emit changed();
  });
  connect(&document, &Document::selectionChanged, this, &Stepper::changed);
}

std::optional<Cursor> Stepper::next() const {
  if (!document_.isOpen()) return std::nullopt;
  return (skipsHousekeeping_ ? nextMainStep : nextStep)(document_.timeline(), document_.cursor());
}

std::optional<Cursor> Stepper::previous() const {
  if (!document_.isOpen()) return std::nullopt;
  return (skipsHousekeeping_ ? previousMainStep : previousStep)(document_.timeline(),
                                                                document_.cursor());
}

void Stepper::setSkipsHousekeeping(bool skips) {
  skipsHousekeeping_ = skips;
  emit changed();
}

NodeId Stepper::inspectedId() const {
  if (document_.selection() != NodeId::None) return document_.selection();
  const std::optional<InspectedNode> inspected = inspectedNodeOf(document_);
  return inspected ? inspected->shown.node->id : NodeId::None;
}

std::optional<int64_t> Stepper::stepOfNode(bool forwards) const {
  if (!document_.isOpen()) return std::nullopt;
  const Cursor& cursor = document_.cursor();
  // Out of a step, but into a pass or a range.
  const bool fromAfter = forwards == (cursor.kind == Cursor::Kind::Step);
  const Graph& graph = fromAfter ? document_.graphAfter() : document_.graphBefore();
  std::vector<NodeId> nodes = document_.selectedIn(graph);
  // The transposes and quantizers that stand around it for a step or two are not the node.
  const auto isScaffolding = [&graph](NodeId id) {
    const OpCategory category = graph.describe(graph.node(id)).category;
    return category == OpCategory::Movement || category == OpCategory::Conversion;
  };
  if (!std::ranges::all_of(nodes, isScaffolding)) std::erase_if(nodes, isScaffolding);
  nodes.push_back(inspectedId());
  return (forwards ? nextStepTouching : previousStepTouching)(
      document_.timeline(), fromAfter ? cursor.after : cursor.before, nodes);
}

void Stepper::followNode(bool forwards) {
  const std::optional<int64_t> step = stepOfNode(forwards);
  if (!step) return;
  document_.select(inspectedId());
  document_.setCursor(Cursor::atStep(*step));
}

void Stepper::setPlaying(bool playing) {
  if (playing == isPlaying() || !document_.isOpen()) return;
  if (!playing) {
    timer_.stop();
    return emit changed();
  }
  if (!next()) document_.setCursor(Cursor::atSource());
  timer_.start();
  advance();
}

void Stepper::advance() {
  const QScopedValueRollback guard(advancing_, true);
  if (const std::optional<Cursor> step = next()) document_.setCursor(*step);
  if (next()) return;
  timer_.stop();
  emit changed();
}

void Stepper::markHere() {
  mark_ = document_.cursor().before;
  emit changed();
}

void Stepper::compareWithMark() {
  document_.setCursor(spanOf(document_.cursor(), {.before = mark_, .after = mark_}));
}

}  // namespace lowerdeck
