#include "ui/panels/steps/node_inspector.h"

#include "core/rewrite/lineage.h"
#include "ui/panels/steps/constant_section.h"
#include "ui/panels/steps/fact_table.h"
#include "ui/panels/steps/filter_section.h"
#include "ui/panels/steps/lineage_section.h"
#include "ui/panels/steps/scrolling_column.h"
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
      becomes_(new LineageSection("Becomes", document)),
      constants_(new ConstantSection(document.jobs())) {
  header_->setObjectName("inspectedNode");
  fillWith(*this, stackOf({header_, scrollingColumnOf(
                                        {attributes_, new SectionHeader("Inputs and outputs"),
                                         operands_, filters_, cameFrom_, becomes_, constants_})}));
}

void NodeInspector::inspect(const InspectedNode& inspected) {
  const auto& [conversion, graph, node] = inspected.shown;
  const OpDescription description = graph.describe(*node);
  const bool removed = inspected.state < document_.cursor().after;
  header_->setTitle(qText(node->name));
  header_->setNote(removed ? "removed" : qText(description.title));

  std::optional<Facts> oldAttributes;
  std::optional<Facts> oldOperands;
  if (const auto& before = inspected.before) {
    oldAttributes = attributesOf(before->graph, *before->node);
    // Operators name their inputs differently, so these are matched by position.
    oldOperands = operandsOf(before->graph, *before->node, description);
  }
  attributes_->showFacts(oldAttributes, attributesOf(graph, *node));
  operands_->showFacts(oldOperands, operandsOf(graph, *node, description), "none");
  filters_->inspect(inspected);
  constants_->inspect(inspected);
  showLineage(inspected);
}

void NodeInspector::showLineage(const InspectedNode& inspected) {
  const Timeline& timeline = document_.timeline();
  const Node& node = *inspected.shown.node;
  std::vector<LineageSection::Link> links;
  if (document_.cursor().kind != Cursor::Kind::Source) {
    const std::vector<std::string> names = sourceNamesOf(timeline, node);
    for (size_t i = 0; i < names.size(); ++i) {
      links.push_back({qText(names[i]), "source", Cursor::atSource(), node.sources[i]});
    }
  }
  cameFrom_->setLinks(std::exchange(links, {}));

  if (inspected.state == document_.cursor().after) {
    for (const Turn& turn : futureOf(timeline, inspected.state, node)) {
      links.push_back(
          {turn.text, QString("step %1").arg(turn.step + 1), Cursor::atStep(turn.step), turn.node});
    }
  }
  becomes_->setLinks(std::move(links));
}

}  // namespace lowerdeck
