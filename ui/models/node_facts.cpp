#include "ui/models/node_facts.h"

#include <map>

#include "core/base/text.h"
#include "ui/models/operand_text.h"
#include "ui/theme/text.h"

namespace lowerdeck {
namespace {

QString quantText(const QuantParams& quant) {
  if (quant.perChannel()) return qText(countText(std::ssize(quant.scales), "scale"));
  return QString("scale %1, zero point %2")
      .arg(numberText(quant.scale()), integerText(quant.zeroPoint()));
}

Fact factOf(const QString& name, const Value& value) {
  QString tip = qText(value.name) + '\n' + qText(typeText(value.type));
  if (value.type.quant) tip += '\n' + quantText(*value.type.quant);
  return {name, operandText(value), tip};
}

// The added node that carries on most of what `node` stood for; null if there is none.
const Node* successorIn(const Patch& patch, const Node& node) {
  const Node* successor = nullptr;
  for (const NodePtr& added : patch.added) {
    if (added->id == node.id) return added.get();
    if (std::ranges::find_first_of(added->sources, node.sources) != added->sources.end()) {
      successor = added.get();
    }
  }
  return successor;
}

struct Looks {
  std::string title;      // "Conv · Relu6"
  std::string precision;  // "int8, 96 scales"; empty in float.
};

Looks looksOf(const Timeline& timeline, const Node& node) {
  Operands operands;
  for (const ValueId input : node.inputs) operands.push_back(timeline.findValue(input));
  const OpDescription description = node.op.describe(operands);
  const Value* telling = timeline.findValue(description.filterAxis ? node.input(1) : node.output());
  if (!telling || !telling->type.quant) return {description.title};
  const TensorType& type = telling->type;
  return {description.title,
          nameOf(type.element) + ", " + countText(std::ssize(type.quant->scales), "scale")};
}

// The most telling thing that a step did to a node.
QString turnText(const Timeline& timeline, const Step& step, const Node& node,
                 const Node* successor) {
  if (successor) {
    const Looks before = looksOf(timeline, node);
    const Looks after = looksOf(timeline, *successor);
    if (after.title != before.title) return qText(after.title);
    if (after.precision != before.precision && !after.precision.empty())
      return qText(after.precision);
  }
  return qText(step.rule.title);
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

Facts operandsOf(const Graph& graph, const Node& node, const OpDescription& names) {
  Facts facts;
  for (size_t i = 0; i < node.inputs.size(); ++i) {
    if (node.hasInput(i))
      facts.push_back(factOf(inputNameOf(names, i), graph.value(node.input(i))));
  }
  for (size_t i = 0; i < node.outputs.size(); ++i) {
    if (node.output(i) == ValueId::None) continue;
    const QString name = node.outputs.size() == 1 ? "output" : QString("output %1").arg(i);
    facts.push_back(factOf(name, graph.value(node.output(i))));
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

Facts portFactsOf(const Graph& graph, const std::vector<Port>& ports) {
  Facts facts;
  for (const Port& port : ports) facts.push_back(factOf(qText(port.name), graph.value(port.value)));
  return facts;
}

Facts operatorCountsOf(const Graph& graph) {
  std::map<std::string, int64_t> byName;
  for (const Node* node : graph.nodes()) ++byName[node->op.name()];
  std::vector<std::pair<std::string, int64_t>> counts(byName.begin(), byName.end());
  std::ranges::stable_sort(counts, std::greater(), [](const auto& entry) { return entry.second; });
  Facts facts;
  for (const auto& [name, count] : counts) facts.push_back({qText(name), integerText(count)});
  return facts;
}

std::vector<Turn> futureOf(const Timeline& timeline, int64_t state, const Node& node) {
  std::vector<Turn> turns;
  for (const Node* current = &node; current;) {
    const std::span<const int64_t> steps = timeline.stepsTouching(current->id);
    const auto next = std::ranges::lower_bound(steps, state);
    if (next == steps.end()) break;
    const Step& step = timeline.step(*next);
    const Node* successor = successorIn(step.patch, *current);
    turns.push_back({*next, (successor ? successor : current)->id,
                     turnText(timeline, step, *current, successor)});
    current = successor;
    state = *next + 1;
  }
  return turns;
}

}  // namespace lowerdeck
