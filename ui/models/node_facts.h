#pragma once

#include <QString>
#include <vector>

#include "core/rewrite/lineage.h"

namespace lowerdeck {

// One line of the inspector.
struct Fact {
  QString name;
  QString text;
  QString tip;  // Says more than the text, or is empty.
};
using Facts = std::vector<Fact>;

Facts attributesOf(const Graph& graph, const Node& node);
// ONNX's attributes as our own operators spell them, where `later` has that spelling, so that a
// new name does not look like a new value.
Facts respelledAs(Facts attributes, const Facts& later);
// The inputs and outputs, with their shapes. `names` says what the inputs are called.
Facts operandsOf(const Graph& graph, const Node& node, const OpDescription& names);

bool comesFromConstantNode(const Graph& graph, ValueId value);

Facts fileFactsOf(const Graph& graph);
Facts metadataOf(const Graph& graph);
Facts portFactsOf(const Graph& graph, const std::vector<Port>& ports);
// The most frequent first. Those inside If and Loop count too.
Facts operatorCountsOf(const Graph& graph);

}  // namespace lowerdeck
