#include "app/cli/command.h"
#include "app/cli/table.h"
#include "core/backend/placement.h"
#include "core/backends/backends.h"
#include "core/base/text.h"
#include "core/ops/operator_name.h"
#include "core/project/model_file.h"

namespace lowerdeck::cli {
namespace {

void declareInspect(CLI::App& command, Arguments& arguments) {
  declareModel(command, arguments);
  std::vector<std::string> accelerated;
  for (const Target target : allTargets()) {
    if (!target->accelerator.empty()) accelerated.emplace_back(target->name);
  }
  command
      .add_option("--target", arguments.target, "Whose accelerator a .tflite is checked against")
      ->check(CLI::IsMember(accelerated).description(""))
      ->type_name(listText(accelerated, "|"));
  declareJson(command, arguments);
}

std::string boardFaultsText(const Graph& graph) {
  Rows rows;
  for (const Json& fault : boardFaultsJson(graph)) rows.push_back({fault["node"], fault["text"]});
  if (rows.empty()) return "";
  return "\nWrong on boards, until it is converted with --target micro\n" + tableText(rows, "<<");
}

std::string placementText(const Graph& graph, const std::optional<Placement>& placement) {
  if (!placement) return "";
  Rows rows;
  for (const Placement::Fallback& fallback : placement->fallbacks)
    rows.push_back({graph.node(fallback.node).name, fallback.reason});
  return "\n" + printableText(placement->summary()) + "\n" + tableText(rows, "<<");
}

std::string quantizationText(const TensorType& type) {
  if (!type.quant) return "";
  return scalesText(*type.quant) +
         (type.quant->perChannel() ? fmt::format(" on axis {}", type.quant->axis) : "");
}

std::string headlineText(const Graph& graph) {
  const ModelInfo& info = graph.info();
  int64_t constantBytes = 0;
  for (const Value* value : graph.values()) {
    if (!value->constant) continue;
    const int64_t bytes = value->constant.byteSize();
    constantBytes += value->type.element == ElementType::Int4 ? (bytes + 1) / 2 : bytes;
  }
  std::vector<std::string> facts{std::string(titleOf(info.format))};
  for (const auto& [domain, version] : info.opsets) {
    facts.push_back(fmt::format("opset {}{}{}", domain, domain.empty() ? "" : " ", version));
  }
  if (!info.producer.empty()) facts.push_back("from " + info.producer);
  facts.push_back(countText(graph.nodeCount(), "node"));
  facts.push_back(bytesText(constantBytes) + " of constants");
  if (info.format == ModelFormat::Onnx) return printableText(listText(facts));
  std::string text = printableText(listText(facts));
  for (const Property& property : info.metadata)
    text += "\n" + printableText(property.name + ": " + property.text);
  return text;
}

std::string portsText(const Graph& graph, const std::vector<Port>& ports) {
  Rows rows;
  for (const Port& port : ports) {
    const TensorType& type = graph.type(port.value);
    rows.push_back({port.name, typeText(type), quantizationText(type)});
  }
  return tableText(rows, "<<<");
}

std::string nodesText(const Graph& graph) {
  Rows rows;
  for (const Node* node : graph.executionOrder()) {
    const TensorType type =
        node->output() == ValueId::None ? TensorType::unranked() : graph.type(node->output());
    rows.push_back({operatorNameOf(node->op) + (node->traits().opaque ? " (not run)" : ""),
                    typeText(type), quantizationText(type), node->name});
  }
  return tableText(rows, "<<<<");
}

Result<ExitStatus> runInspect(const Arguments& arguments, Outputs&, Console& console) {
  const Graph graph = TRY(openModel(arguments.input));
  const std::optional<Placement> placement = placementOf(graph, targetNamed(arguments.target));
  TRY(arguments.json
          ? console.printJson(modelJson(graph, placement))
          : console.print(fmt::format("{}\n\nInputs\n{}\nOutputs\n{}\nNodes\n{}{}{}",
                                      headlineText(graph), portsText(graph, graph.inputs()),
                                      portsText(graph, graph.outputs()), nodesText(graph),
                                      placementText(graph, placement), boardFaultsText(graph))));
  return ExitStatus::Done;
}

}  // namespace

const Command kInspectCommand{"inspect", "Lists a model's inputs, outputs, nodes and tensors",
                              declareInspect, runInspect};

}  // namespace lowerdeck::cli
