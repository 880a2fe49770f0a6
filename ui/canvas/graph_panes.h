#pragma once

#include <memory>

#include "ui/canvas/pane_pair.h"
#include "ui/state/document.h"

namespace lowerdeck {

// The graph before and after a document's cursor, or its source alone.
class GraphPanes : public PanePair {
  Q_OBJECT

 public:
  explicit GraphPanes(Document& document, QWidget* parent = nullptr);

 private:
  std::array<std::vector<NodeId>, 2> selectedNodes() const;
  void followConversion();
  void followCursor();
  void followNotes();

  Document& document_;
  // All conversions of a model share their source, so its drawing and the camera outlast them.
  std::shared_ptr<const Timeline> source_;
  std::shared_ptr<const Timeline> timeline_;
};

}  // namespace lowerdeck
