#include "ui/panels/steps/model_summary.h"

#include "ui/panels/steps/fact_table.h"
#include "ui/panels/steps/scrolling_column.h"
#include "ui/state/document.h"
#include "ui/theme/section_header.h"
#include "ui/theme/text.h"

namespace lowerdeck {

namespace {

struct ModelFacts {
  Facts file;
  Facts inputs;
  Facts outputs;
  Facts operators;
  Facts metadata;
};

ModelFacts modelFactsOf(const Graph& graph) {
  return {fileFactsOf(graph), portFactsOf(graph, graph.inputs()),
          portFactsOf(graph, graph.outputs()), operatorCountsOf(graph), metadataOf(graph)};
}

}  // namespace

ModelSummary::ModelSummary(Document& document, QWidget* parent)
    : QWidget(parent),
      document_(document),
      file_(new FactTable("Model")),
      inputs_(new FactTable("Inputs")),
      outputs_(new FactTable("Outputs")),
      operators_(new FactTable("Operators")),
      metadata_(new FactTable("Metadata")),
      metadataSection_(stackOf({new SectionHeader("Metadata"), metadata_})),
      lane_(document.jobs()) {
  metadataSection_->hide();
  fillWith(*this,
           stackOf({new SectionHeader("Model", "Click a node to inspect it"),
                    scrollingColumnOf({file_, new SectionHeader("Inputs"), inputs_,
                                       new SectionHeader("Outputs"), outputs_, metadataSection_,
                                       new SectionHeader("Operators"), operators_})}));
}

void ModelSummary::summarize() {
  using Both = std::pair<ModelFacts, ModelFacts>;
  lane_.start(
      [before = document_.graphBefore(),
       after = document_.graphAfter()](const Task& task) -> Result<Both> {
        ModelFacts earlier = modelFactsOf(before);
        TRY(task.report("Summarizing"));
        return Both(std::move(earlier), modelFactsOf(after));
      },
      [this](const Result<Both>& facts) {
        if (!facts) return file_->showFacts({}, {{"error", qText(facts.error().message)}});
        const auto& [before, after] = *facts;
        file_->showFacts(before.file, after.file);
        inputs_->showFacts(before.inputs, after.inputs, "none");
        outputs_->showFacts(before.outputs, after.outputs, "none");
        operators_->showFacts(before.operators, after.operators, "0");
        metadata_->showFacts({}, after.metadata);
        metadataSection_->setVisible(!after.metadata.empty());
      });
}

}  // namespace lowerdeck
