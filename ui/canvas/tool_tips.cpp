#include "ui/canvas/tool_tips.h"

#include <array>

#include "core/base/text.h"
#include "ui/theme/text.h"

namespace lowerdeck {

QString itemToolTip(const PaneContent& content, int item, const Graph& graph) {
  const Card& card = content.cardOf(item);
  QStringList lines = QStringList{card.name, card.title, card.summary} + card.constants;
  if (const Node* node = graph.findNode(content.frame->scene().items[item].node)) {
    for (const Property& property : graph.describe(*node).properties) {
      const QString line = qText(property.name + " " + property.text);
      if (!card.summary.contains(line)) lines << line;
    }
  }
  if (card.constantNodes > 0) {
    lines << qText("Drawn inside it: " + countText(card.constantNodes, "Constant node"));
  }
  constexpr std::array kFates{"", "− Removed: only the earlier graph has it.",
                              "+ Added: only the later graph has it.",
                              "∆ Changed: it differs between the two graphs."};
  lines << kFates.at(static_cast<size_t>(content.frame->markOf(item)));
  const Overlay& overlay = *content.overlay;
  if (const QString text = overlay.coloring.textOf(item, content.versionOf(item));
      !text.isEmpty()) {
    lines << overlay.coloring.legend().title + ": " + text;
  }
  lines << overlay.coloring.fallbackOf(item);
  if (const auto blocker = overlay.blockers.find(item); blocker != overlay.blockers.end()) {
    lines << "Blocks the export: " + blocker->second;
  }
  if (card.canOpen()) lines << "Double-click or press Enter to open it.";
  lines.removeAll(QString());
  return lines.join('\n');
}

QString valueToolTip(const Value& value) {
  QStringList lines{qText(value.name), qText(typeText(value.type))};
  if (const auto& quant = value.type.quant;
      quant && quant->scales.size() == 1 && !quant->inBlocks()) {
    lines << "scale " + numberText(quant->scale()) + ", zero point " +
                 integerText(quant->zeroPoint());
  }
  return lines.join('\n');
}

}  // namespace lowerdeck
