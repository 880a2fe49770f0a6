#include "ui/panels/steps/model_summary.h"

#include "ui/panels/steps/fact_table.h"
#include "ui/panels/steps/scrolling_column.h"
#include "ui/state/document.h"
#include "ui/theme/section_header.h"

namespace lowerdeck {

ModelSummary::ModelSummary(QWidget* parent)
    : QWidget(parent),
      file_(new FactTable("Model")),
      inputs_(new FactTable("Inputs")),
      outputs_(new FactTable("Outputs")),
      operators_(new FactTable("Operators")) {
  fillWith(*this, stackOf({new SectionHeader("Model", "Click a node to inspect it"),
                           scrollingColumnOf({file_, new SectionHeader("Inputs"), inputs_,
                                              new SectionHeader("Outputs"), outputs_,
                                              new SectionHeader("Operators"), operators_})}));
}

void ModelSummary::summarize(const Document& document) {
  const auto fill = [&](FactTable* table, const auto& factsOf, const QString& absent) {
    table->showFacts(factsOf(document.graphBefore()), factsOf(document.graphAfter()), absent);
  };
  fill(file_, fileFactsOf, "—");
  fill(inputs_, [](const Graph& graph) { return portFactsOf(graph, graph.inputs()); }, "none");
  fill(outputs_, [](const Graph& graph) { return portFactsOf(graph, graph.outputs()); }, "none");
  fill(operators_, operatorCountsOf, "0");
}

}  // namespace lowerdeck
