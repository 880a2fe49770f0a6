#include "ui/canvas/card.h"

#include "ui/models/operand_text.h"
#include "ui/theme/text.h"

namespace lowerdeck {
namespace {

constexpr double kPillHeight = 30;
constexpr double kBodyPadding = 8;
constexpr int kMostConstantLines = 4;

// A summary speaks of the constants too, but that of a slice or a concatenation may leave some out.
QStringList constantLines(const Graph& graph, const Node& node, const OpDescription& description) {
  const QString summary = qText(description.summary);
  if (!summary.isEmpty() && description.category != OpCategory::Movement) return {};
  QStringList lines;
  for (size_t i = 0; i < node.inputs.size(); ++i) {
    if (!graph.constant(node.inputs[i])) continue;
    const Value& value = graph.value(node.inputs[i]);
    const QString gist = elementsText(value).value_or(qText(shapeText(value.type.shape)));
    if (!summary.contains(gist)) lines << inputNameOf(description, i) + "  " + operandText(value);
  }
  if (const qsizetype extra = lines.size() - kMostConstantLines; extra > 0) {
    lines.resize(kMostConstantLines - 1);
    lines << QString("%1 more constants").arg(extra + 1);
  }
  return lines;
}

}  // namespace

double Card::height() const {
  if (isPort) return kPillHeight;
  const qsizetype lines = constants.size() + (summary.isEmpty() ? 0 : 1);
  return kTitleHeight + kBodyPadding + kLineHeight * std::max<double>(lines, 1);
}

Card cardOf(const Graph& graph, const Node& node) {
  const OpDescription description = graph.describe(node);
  return {.category = description.category,
          .name = qText(node.name),
          .title = qText(description.title),
          .summary = qText(description.summary),
          .constants = constantLines(graph, node, description)};
}

Card cardOf(const Graph& graph, const Port& port) {
  return {.isPort = true,
          .title = qText(port.name),
          .summary = qText(typeText(graph.type(port.value)))};
}

}  // namespace lowerdeck
