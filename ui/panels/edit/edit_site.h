#pragma once

#include <QString>
#include <vector>

#include "ui/canvas/graph_spot.h"
#include "ui/state/document.h"

namespace lowerdeck {

// What an edit is about: the place that the user points at, traced back to the edited source.
struct EditSite {
  Graph graph;                // The source after the edits so far. The ids below are its own.
  std::vector<NodeId> nodes;  // Several if steps merged them.
  ValueId tensor = ValueId::None;
  NodeId reader = NodeId::None;  // Of the edge that was pointed at.
  bool isExact = false;          // It leaves no choice.
  QString attribute;             // The one that was pointed at.
  QString explanation;           // Of how it was traced, where that is not obvious.

  // Of the quantized model: the tensor pointed at, or those of the node.
  ValueIds quantized;
};

// `edited` may be ahead of the document's timeline, while that is being redone.
EditSite siteAt(const Document& document, const Graph& edited, const GraphSpot& spot);
// That of an input or an output.
EditSite siteOfPort(const Graph& edited, const QString& name);
// That of the node which the inspector shows.
EditSite selectedSite(const Document& document, const Graph& edited);

}  // namespace lowerdeck
