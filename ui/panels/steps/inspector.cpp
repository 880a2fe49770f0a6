#include "ui/panels/steps/inspector.h"

#include "ui/panels/steps/model_summary.h"
#include "ui/panels/steps/node_inspector.h"
#include "ui/theme/labels.h"

namespace lowerdeck {

Inspector::Inspector(Document& document, QWidget* parent)
    : QStackedWidget(parent),
      document_(document),
      node_(new NodeInspector(document)),
      model_(new ModelSummary) {
  addWidget(new EmptyState("Open a model to inspect its nodes."));
  addWidget(node_);
  addWidget(model_);
  for (const auto signal :
       {&Document::conversionChanged, &Document::cursorChanged, &Document::selectionChanged}) {
    connect(&document, signal, this, &Inspector::refresh);
  }
  refresh();
}

void Inspector::refresh() {
  if (const std::optional<InspectedNode> inspected = inspectedNodeOf(document_)) {
    node_->inspect(*inspected);
    setCurrentWidget(node_);
  } else if (document_.isOpen()) {
    model_->summarize(document_);
    setCurrentWidget(model_);
  }
}

}  // namespace lowerdeck
