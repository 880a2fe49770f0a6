#include "ui/panels/steps/node_inspector.h"

#include <QPushButton>

#include "core/rewrite/lineage.h"
#include "ui/panels/steps/constant_section.h"
#include "ui/panels/steps/fact_table.h"
#include "ui/panels/steps/filter_section.h"
#include "ui/panels/steps/lineage_section.h"
#include "ui/panels/steps/node_tensors.h"
#include "ui/panels/steps/scrolling_column.h"
#include "ui/panels/tensor/tensor_viewer.h"
#include "ui/theme/section_header.h"
#include "ui/theme/text.h"

namespace lowerdeck {

NodeInspector::NodeInspector(Document& document, QWidget* parent)
    : QWidget(parent),
      document_(document),
      header_(new SectionHeader),
      attributes_(new FactTable("Attributes")),
      operands_(new FactTable("Inputs and outputs")),
      filters_(new FilterSection(document.jobs())),
      cameFrom_(new LineageSection("Came from", document)),
      madeBy_(new LineageSection("Made by", document)),
      becomes_(new LineageSection("Becomes", document)),
      constants_(new ConstantSection(document.jobs())) {
  header_->setObjectName("inspectedNode");
  auto* open = new QPushButton("Open…");
  open->setAccessibleName("Open a tensor");
  open->setToolTip("Statistics, histogram, heat map and values (T)");
  auto* operandsHeader = new SectionHeader("Inputs and outputs");
  operandsHeader->addControl(open);
  fillWith(*this,
           stackOf({header_, scrollingColumnOf({attributes_, operandsHeader, operands_, filters_,
                                                cameFrom_, madeBy_, becomes_, constants_})}));
  connect(open, &QPushButton::clicked, this, [this] { openTensor(); });
  connect(operands_, &FactTable::itemDoubleClicked, this,
          [this](const QTreeWidgetItem* row) { openTensor(row->text(0)); });
  connect(constants_, &ConstantSection::openRequested, this, &NodeInspector::openTensor);
}

void NodeInspector::openTensor(const QString& name) {
  if (!inspected_) return;
  std::vector<TensorSubject> tensors = tensorsOf(*inspected_);
  if (tensors.empty()) return;
  auto* viewer =
      new TensorViewer(document_.jobs(), std::move(tensors), name, window(), document_.sample());
  viewer->setWindowTitle("Tensors of " + header_->title());
  viewer->show();
}

void NodeInspector::inspect(const InspectedNode& inspected) {
  inspected_ = inspected;
  const auto& [conversion, graph, node] = inspected.shown;
  const OpDescription description = graph.describe(*node);
  const bool removed = inspected.state < document_.cursor().after;
  header_->setTitle(qText(node->name));
  header_->setNote(removed ? "removed" : qText(description.title));

  const Facts attributes = attributesOf(graph, *node);
  std::optional<Facts> oldAttributes;
  std::optional<Facts> oldOperands;
  if (const auto& before = inspected.before) {
    oldAttributes = respelledAs(attributesOf(before->graph, *before->node), attributes);
    // Operators name their inputs differently, so these are matched by position.
    oldOperands = operandsOf(before->graph, *before->node, description);
  }
  attributes_->showFacts(oldAttributes, attributes);
  operands_->showFacts(oldOperands, operandsOf(graph, *node, description), "none");
  filters_->inspect(inspected);
  constants_->inspect(inspected);
  showLineage(inspected);
}

void NodeInspector::clear() {
  inspected_.reset();
  filters_->clear();
  constants_->clear();
}

void NodeInspector::showLineage(const InspectedNode& inspected) {
  const Timeline& timeline = document_.timeline();
  const Node& node = *inspected.shown.node;
  std::vector<LineageSection::Link> sources;
  if (document_.cursor().kind != Cursor::Kind::Source) {
    const std::vector<std::string> names = sourceNamesOf(timeline, node);
    sources.reserve(names.size());
    for (size_t i = 0; i < names.size(); ++i) {
      sources.push_back({qText(names[i]), "source", Cursor::atSource(), node.sources[i]});
    }
  }
  cameFrom_->setLinks(std::move(sources));
  std::vector<Turn> past = pastOf(timeline, inspected.state, node);
  if (document_.cursor().kind == Cursor::Kind::Step)
    std::erase_if(past, [&](const Turn& turn) { return turn.step == document_.cursor().index; });
  madeBy_->setTurns(past);
  const bool survives = inspected.state == document_.cursor().after;
  becomes_->setTurns(survives ? futureOf(timeline, inspected.state, node) : std::vector<Turn>());
}

}  // namespace lowerdeck
