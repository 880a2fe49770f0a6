// Where no layer stands out, one kind of layer may: each of its many members adds a little.

#include <algorithm>
#include <map>

#include "core/advise/findings/screening.h"
#include "core/base/option_text.h"

namespace lowerdeck::findings {

std::vector<Suspect> suspectKindsOfLayer(const Screening& screening, const MixedEngine& engine) {
  const Graph& graph = screening.graph();
  struct Group {
    ErrorSource part;
    ValueIds outputs;
  };
  std::map<std::pair<std::string, bool>, Group> groups;  // By title, and whether it is the weights.
  for (const Node* node : graph.executionOrder()) {
    if (engine.hasRoundedWeights(node->id) && screening.find(node->output())) {
      Group& group = groups[{graph.describe(*node).title, true}];
      group.part.weights.insert(node->id);
      group.outputs.push_back(node->output());
    }
    for (const ValueId value : node->outputs) {
      if (!screening.find(value) || screening.at(value).step == 0) continue;
      const ValueId origin = screening.originOf(value);
      const Finding place = screening.suspectAt(Cause::SpreadLoss, origin).finding;
      if (!place.input.empty() || place.node == NodeId::None) continue;
      Group& group = groups[{graph.describe(graph.node(place.node)).title, false}];
      group.part.values.insert(value);
      if (origin == value) group.outputs.push_back(value);
    }
  }
  std::vector<Suspect> suspects;
  for (const auto& [kind, group] : groups) {
    if (group.outputs.size() < 3) continue;
    const bool isWeights = kind.second;
    const ValueId worst = std::ranges::max(group.outputs, {}, [&](ValueId value) {
      return isWeights ? screening.severityOf(*graph.producer(value)) : screening.severityOf(value);
    });
    Suspect& suspect = suspects.emplace_back(screening.suspectAt(Cause::SpreadLoss, worst));
    suspect.part = group.part;
    suspect.finding.text = fmt::format(
        "Rounding the {} of {} {} layers adds up; '{}' is the worst of them. {}",
        isWeights ? "weights" : "outputs", group.outputs.size(), kind.first, suspect.finding.layer,
        isWeights
            ? "Fit those weights to the samples, or give them more bits."
            : fmt::format("Give those layers wider activations, or choose {}, which rounds no "
                          "activations between layers.",
                          optionText("quantize", "dynamic")));
  }
  return suspects;
}

}  // namespace lowerdeck::findings
