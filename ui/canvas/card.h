#pragma once

#include <QString>
#include <QStringList>

#include "core/graph/graph.h"

namespace lowerdeck {

// What the canvas writes on a node, or on the pill of an input or output.
struct Card {
  static constexpr double kTitleHeight = 23;
  static constexpr double kLineHeight = 17;
  static constexpr double kPadding = 10;

  bool isPort = false;
  OpCategory category = OpCategory::Other;
  QString name;
  QString title;
  QString summary;  // Of a port: its type, which only its tooltip shows.
  QStringList constants;

  double height() const;
  bool operator==(const Card&) const = default;
};

Card cardOf(const Graph& graph, const Node& node);
Card cardOf(const Graph& graph, const Port& port);

}  // namespace lowerdeck
