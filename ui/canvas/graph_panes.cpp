#include "ui/canvas/graph_panes.h"

#include <algorithm>

#include "core/backend/placement.h"
#include "ui/theme/text.h"

namespace lowerdeck {
namespace {

// What is known of a node of the result holds for the source nodes that it came from, too.
std::vector<NodeId> withSources(const Graph& result, NodeId id) {
  const Node* node = result.findNode(id);
  std::vector<NodeId> nodes = node ? node->sources : std::vector<NodeId>();
  nodes.push_back(id);
  return nodes;
}

}  // namespace

GraphPanes::GraphPanes(Document& document, QWidget* parent)
    : PanePair(document.jobs(), parent), document_(document) {
  connect(this, &PanePair::picked, &document, &Document::select);
  connect(&document, &Document::opened, this, [this] {
    source_ = nullptr;
    clear();
  });
  connect(&document, &Document::conversionChanged, this, &GraphPanes::followConversion);
  connect(&document, &Document::cursorChanged, this, &GraphPanes::followCursor);
  connect(&document, &Document::evaluationChanged, this, &GraphPanes::followNotes);
  connect(&document, &Document::selectionChanged, this, [this] { setSelection(selectedNodes()); });
  setTitles("Before", "Source");
  setPaired(false);
  if (document.isOpen()) followConversion();
}

// A node in a body is in neither graph, and stands for itself.
std::array<std::vector<NodeId>, 2> GraphPanes::selectedNodes() const {
  std::array nodes{document_.selectedIn(document_.graphBefore()),
                   document_.selectedIn(document_.graphAfter())};
  for (std::vector<NodeId>& side : nodes) {
    if (side.empty() && document_.selection() != NodeId::None) side = {document_.selection()};
  }
  return nodes;
}

void GraphPanes::followConversion() {
  timeline_ = {document_.conversion(), &document_.timeline()};
  if (!source_) source_ = timeline_;
  expect(source_, timeline_);
  followNotes();
  followCursor();
}

void GraphPanes::followCursor() {
  const Cursor& cursor = document_.cursor();
  const bool paired = cursor.kind != Cursor::Kind::Source;
  const bool onStep = cursor.kind == Cursor::Kind::Step;
  setTitles("Before", paired ? "After" : "Source");
  present({paired ? timeline_ : source_, cursor.before, cursor.after, document_.graphBefore(),
           document_.graphAfter(),
           onStep ? timeline_->step(cursor.index).patch.focus : NodeId::None, paired,
           selectedNodes()});
}

void GraphPanes::followNotes() {
  const Graph& result = document_.timeline().result();
  NodeNotes notes;
  for (const Blocker& blocker : document_.conversion()->blockers) {
    notes.blockers[blocker.node] = qText(blocker.message());
  }
  if (const auto placement = placementOf(result, document_.conversion()->recipe.passes.target)) {
    notes.accelerator = qText(placement->accelerator);
    for (const Node* node : result.nodes()) {
      for (const NodeId id : withSources(result, node->id)) notes.fallbacks.try_emplace(id);
    }
    for (const Placement::Fallback& fallback : placement->fallbacks) {
      for (const NodeId id : withSources(result, fallback.node))
        notes.fallbacks[id] = qText(fallback.reason);
    }
  }
  if (const auto& evaluation = document_.evaluation()) {
    for (const LayerComparison& layer : evaluation->comparison.layers) {
      for (const NodeId node : withSources(result, layer.node)) {
        double& worst = notes.sqnrDb.try_emplace(node, layer.localSqnrDb).first->second;
        worst = std::min(worst, layer.localSqnrDb);
      }
    }
    // A layer's own figure comes before that of another with the same source.
    for (const LayerComparison& layer : evaluation->comparison.layers) {
      notes.sqnrDb[layer.node] = layer.localSqnrDb;
    }
  }
  setNotes(std::move(notes));
}

}  // namespace lowerdeck
