#include "core/rules/fixes/layer_names.h"

#include <algorithm>
#include <cctype>
#include <set>

#include "core/base/text.h"
#include "core/rewrite/lineage.h"

namespace lowerdeck {
namespace {

constexpr std::string_view kOperatorPrefix = "op:";

std::string lowerCased(std::string text) {
  for (char& c : text) c = static_cast<char>(std::tolower(static_cast<unsigned char>(c)));
  return text;
}

std::string operatorKeyOf(const Node& node) {
  return std::string(kOperatorPrefix) + lowerCased(node.op.typeName());
}

}  // namespace

LayerNames::LayerNames(const Timeline& timeline, Graph state) : graph_(std::move(state)) {
  for (const Node* node : graph_.executionOrder()) {
    order_.push_back(node->id);
    std::set<std::string> keys{operatorKeyOf(*node)};
    for (const NodeId id : node->sources) {
      if (const Node* source = timeline.edited().findNode(id)) keys.insert(operatorKeyOf(*source));
    }
    for (const std::string& key : keys) operators_[key].push_back(node->id);
    std::vector<std::string> names = sourceNamesOf(timeline, *node);
    names.push_back(node->name);
    for (const std::string& name : names) {
      std::vector<NodeId>& nodes = nodes_[name];
      if (nodes.empty() || nodes.back() != node->id) nodes.push_back(node->id);
    }
  }
}

std::vector<std::string> LayerNames::names() const {
  std::vector<std::string> all;
  all.reserve(nodes_.size());
  for (const auto& [name, nodes] : nodes_) all.push_back(name);
  for (const auto& [name, nodes] : operators_) all.push_back(name);
  return all;
}

std::vector<NodeId> LayerNames::nodesOf(const std::string& name) const {
  if (kindOf(name) != Kind::Pattern) {
    const bool isOperator = kindOf(name) == Kind::Operator;
    const auto& table = isOperator ? operators_ : nodes_;
    const auto found = table.find(isOperator ? lowerCased(name) : name);
    return found == table.end() ? std::vector<NodeId>() : found->second;
  }
  std::set<NodeId> matched;
  for (const auto& [known, nodes] : nodes_) {
    if (matchesPattern(known, name)) matched.insert(nodes.begin(), nodes.end());
  }
  std::vector<NodeId> nodes = order_;
  std::erase_if(nodes, [&](NodeId id) { return !matched.contains(id); });
  return nodes;
}

LayerNames::Kind LayerNames::kindOf(const std::string& name) const {
  if (nodes_.contains(name)) return Kind::Name;
  if (name.starts_with(kOperatorPrefix)) return Kind::Operator;
  return name.find_first_of("*?") == name.npos ? Kind::Name : Kind::Pattern;
}

std::vector<std::string> LayerNames::expand(const std::string& name) const {
  if (kindOf(name) == Kind::Name) return {name};
  std::vector<std::string> names;
  for (const NodeId id : nodesOf(name)) names.push_back(graph_.node(id).name);
  return names.empty() ? std::vector{name} : names;
}

NodeId LayerNames::resultOf(const std::string& name) const {
  const std::vector<NodeId> nodes = nodesOf(name);
  const auto own = std::ranges::find(nodes, name, [&](NodeId id) { return graph_.node(id).name; });
  if (own != nodes.end()) return *own;
  return nodes.empty() ? NodeId::None : nodes.back();
}

ValueId LayerNames::valueOf(const std::string& name) const {
  if (const NodeId id = resultOf(name); id != NodeId::None) return graph_.node(id).output();
  const auto port = std::ranges::find(graph_.inputs(), name, &Port::name);
  return port == graph_.inputs().end() ? ValueId::None : port->value;
}

}  // namespace lowerdeck
