#include "ui/models/node_facts.h"

#include <map>

#include "core/base/text.h"
#include "ui/models/operand_text.h"
#include "ui/theme/text.h"

namespace lowerdeck {
namespace {

QString quantText(const QuantParams& quant) {
  if (quant.perChannel() || quant.inBlocks()) return qText(scalesText(quant));
  return QString("scale %1, zero point %2")
      .arg(numberText(quant.scale()), integerText(quant.zeroPoint()));
}

Fact factOf(const QString& name, const Value& value) {
  QString tip = qText(value.name) + '\n' + qText(typeText(value.type));
  if (value.type.quant) tip += '\n' + quantText(*value.type.quant);
  return {name, operandText(value), tip};
}

void countOperators(const Graph& graph, std::map<std::string, int64_t>& byName) {
  for (const Node* node : graph.nodes()) {
    ++byName[node->op.name()];
    for (const Body& body : node->bodies) countOperators(*body.graph, byName);
  }
}

}  // namespace

Facts attributesOf(const Graph& graph, const Node& node) {
  const OpDescription description = graph.describe(node);
  Facts facts{{"operator", qText(node.op.name()), qText(description.title)}};
  for (const Property& property : description.properties) {
    facts.push_back({qText(property.name), qText(property.text)});
  }
  for (const Body& body : node.bodies) {
    facts.push_back({qText(body.attribute), qText(countText(body.graph->nodeCount(), "node"))});
  }
  return facts;
}

Facts respelledAs(Facts attributes, const Facts& later) {
  for (const auto& [inOnnx, own] : {std::pair("kernel_shape", "kernel"), {"group", "groups"}}) {
    const auto old = std::ranges::find(attributes, QString(inOnnx), &Fact::name);
    if (old == attributes.end() || std::ranges::count(later, QString(own), &Fact::name) == 0)
      continue;
    *old = {own, old->text.replace(", ", "×")};
  }
  return attributes;
}

Facts operandsOf(const Graph& graph, const Node& node, const OpDescription& names) {
  Facts facts;
  for (size_t i = 0; i < node.inputs.size(); ++i) {
    if (node.hasInput(i))
      facts.push_back(factOf(inputNameOf(names, i), graph.value(node.input(i))));
  }
  for (size_t i = 0; i < node.outputs.size(); ++i) {
    if (node.output(i) == ValueId::None) continue;
    facts.push_back(factOf(outputNameOf(node, i), graph.value(node.output(i))));
  }
  return facts;
}

bool comesFromConstantNode(const Graph& graph, ValueId value) {
  const Node* producer = graph.producer(value);
  return producer && producer->inputs.empty() &&
         graph.describe(*producer).category == OpCategory::Constant;
}

Facts fileFactsOf(const Graph& graph) {
  const ModelInfo& info = graph.info();
  Facts facts;
  if (!info.name.empty()) facts.push_back({"name", qText(info.name)});
  if (!info.producer.empty()) facts.push_back({"producer", qText(info.producer)});
  for (const auto& [domain, version] : info.opsets) {
    facts.push_back(
        {domain.empty() ? "opset" : "opset " + qText(domain), QString::number(version)});
  }
  int64_t bytes = 0;
  for (const Value* value : graph.values()) {
    if (!value->constant && !comesFromConstantNode(graph, value->id)) continue;
    if (value->type.hasStaticShape())
      bytes += elementCount(value->type.shape) * sizeOf(value->type.element);
  }
  facts.push_back({"nodes", integerText(graph.nodeCount())});
  facts.push_back({"constants", qText(bytesText(bytes))});
  return facts;
}

Facts metadataOf(const Graph& graph) {
  constexpr int kLongestText = 200;
  constexpr int kLongestTip = 2000;
  const auto start = [](const QString& text, int most) {
    return text.size() > most ? text.left(most) + "…" : text;
  };
  Facts facts;
  for (const Property& entry : graph.info().metadata) {
    const QString text = qText(entry.text);
    facts.push_back(
        {qText(entry.name), start(text.simplified(), kLongestText), start(text, kLongestTip)});
  }
  return facts;
}

Facts portFactsOf(const Graph& graph, const std::vector<Port>& ports) {
  Facts facts;
  for (const Port& port : ports) facts.push_back(factOf(qText(port.name), graph.value(port.value)));
  return facts;
}

Facts operatorCountsOf(const Graph& graph) {
  std::map<std::string, int64_t> byName;
  countOperators(graph, byName);
  std::vector<std::pair<std::string, int64_t>> counts(byName.begin(), byName.end());
  std::ranges::stable_sort(counts, std::greater(), [](const auto& entry) { return entry.second; });
  Facts facts;
  for (const auto& [name, count] : counts) facts.push_back({qText(name), integerText(count)});
  return facts;
}

}  // namespace lowerdeck
