#include "ui/panels/steps/inspector.h"

#include <QAction>

#include "ui/panels/steps/model_summary.h"
#include "ui/panels/steps/node_inspector.h"
#include "ui/theme/labels.h"

namespace lowerdeck {

Inspector::Inspector(Document& document, QWidget* parent)
    : QStackedWidget(parent),
      document_(document),
      node_(new NodeInspector(document)),
      model_(new ModelSummary(document)),
      summary_(addAction("Model S&ummary", Qt::CTRL | Qt::Key_I, this, &Inspector::refresh)),
      openTensor_(addAction("Open &Tensor…", Qt::Key_T, this, [this] { node_->openTensor(); })) {
  summary_->setCheckable(true);
  connect(&document, &Document::selectionChanged, this, [this] { summary_->setChecked(false); });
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
  const std::optional<InspectedNode> inspected =
      summary_->isChecked() ? std::nullopt : inspectedNodeOf(document_);
  summary_->setEnabled(document_.isOpen());
  openTensor_->setEnabled(inspected.has_value());
  if (inspected) {
    node_->inspect(*inspected);
    setCurrentWidget(node_);
  } else if (document_.isOpen()) {
    node_->clear();
    model_->summarize();
    setCurrentWidget(model_);
  }
}

}  // namespace lowerdeck
