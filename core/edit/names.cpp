#include "core/edit/names.h"

#include <algorithm>
#include <cctype>
#include <numeric>
#include <unordered_set>
#include <utility>

namespace lowerdeck {
namespace {

std::vector<std::string> nodeNamesOf(const Graph& graph) {
  std::vector<std::string> names;
  for (const Node* node : graph.nodes()) names.push_back(node->name);
  return names;
}

std::vector<std::string> tensorNamesOf(const Graph& graph) {
  std::vector<std::string> names;
  for (const auto* ports : {&graph.inputs(), &graph.outputs()}) {
    for (const Port& port : *ports) names.push_back(port.name);
  }
  for (const Value* value : graph.values()) names.push_back(value->name);
  return names;
}

Result<void> checkAmong(const std::vector<std::string>& names, const std::string& name,
                        std::string_view noun) {
  if (std::ranges::count(names, name) > 0) return {};
  return fail("The model has no {} '{}'.{}", noun, name, suggestionFor(name, names));
}

// Insertions, deletions, substitutions and swaps of neighbours, whatever the case.
size_t slipsBetween(const std::string& a, const std::string& b) {
  const auto same = [&](size_t i, size_t j) {
    return std::tolower(static_cast<unsigned char>(a[i - 1])) ==
           std::tolower(static_cast<unsigned char>(b[j - 1]));
  };
  std::vector<size_t> row(b.size() + 1);
  std::iota(row.begin(), row.end(), 0);
  std::vector<size_t> last = row;
  for (size_t i = 1; i <= a.size(); ++i) {
    const std::vector<size_t> beforeLast = std::exchange(last, row);
    row[0] = i;
    for (size_t j = 1; j <= b.size(); ++j) {
      row[j] = std::min({last[j] + 1, row[j - 1] + 1, last[j - 1] + (same(i, j) ? 0 : 1)});
      if (i > 1 && j > 1 && same(i, j - 1) && same(i - 1, j)) {
        row[j] = std::min(row[j], beforeLast[j - 2] + 1);
      }
    }
  }
  return row.back();
}

struct Mentions {
  std::vector<std::string> nodes;
  std::vector<std::string> tensors;
};

template <class Kind>
Mentions mentionsOf(const Kind& edit) {
  Mentions names;
  if constexpr (requires { edit.node; }) names.nodes = {edit.node};
  if constexpr (requires { edit.tensor; }) names.tensors = {edit.tensor};
  if constexpr (requires { edit.output; }) names.tensors = {edit.output};
  return names;
}

Mentions mentionsOf(const edit::BakePreprocessing& edit) { return {.tensors = {edit.input}}; }

Mentions mentionsOf(const edit::SetInputShapes& edit) {
  Mentions names;
  for (const auto& [input, shape] : edit.shapes) names.tensors.push_back(input);
  return names;
}

Mentions mentionsOf(const edit::Cut& edit) {
  Mentions names{.tensors = edit.inputs};
  names.tensors.insert(names.tensors.end(), edit.outputs.begin(), edit.outputs.end());
  return names;
}

Mentions mentionsOf(const edit::InsertNode& edit) {
  Mentions names{.tensors = {edit.after}};
  if (!edit.before.empty()) names.nodes = {edit.before};
  for (const edit::Operand& operand : edit.operands) {
    const auto* name = std::get_if<std::string>(&operand);
    if (name && !name->empty()) names.tensors.push_back(*name);
  }
  return names;
}

}  // namespace

Result<Node> findNamedNode(const Graph& graph, const std::string& name) {
  TRY(checkAmong(nodeNamesOf(graph), name, "node"));
  std::vector<const Node*> nodes = graph.nodes();
  std::erase_if(nodes, [&](const Node* node) { return node->name != name; });
  if (nodes.size() > 1) return fail("{} nodes are named '{}'.", nodes.size(), name);
  return *nodes.front();
}

Result<ValueId> findNamedTensor(const Graph& graph, const std::string& name) {
  for (const auto* ports : {&graph.inputs(), &graph.outputs()}) {
    const auto port = std::ranges::find(*ports, name, &Port::name);
    if (port != ports->end()) return port->value;
  }
  TRY(checkAmong(tensorNamesOf(graph), name, "tensor"));
  std::vector<const Value*> values = graph.values();
  std::erase_if(values, [&](const Value* value) { return value->name != name; });
  if (values.size() > 1) return fail("{} tensors are named '{}'.", values.size(), name);
  return values.front()->id;
}

bool hasNodeNamed(const Graph& graph, const std::string& name) {
  return std::ranges::count(nodeNamesOf(graph), name) > 0;
}

bool hasTensorNamed(const Graph& graph, const std::string& name) {
  return std::ranges::count(tensorNamesOf(graph), name) > 0;
}

std::string tensorName(const Graph& graph, ValueId value) {
  for (const auto* ports : {&graph.inputs(), &graph.outputs()}) {
    const auto port = std::ranges::find(*ports, value, &Port::value);
    if (port != ports->end()) return port->name;
  }
  return graph.value(value).name;
}

std::string unusedName(const Graph& graph, const std::string& wanted) {
  std::unordered_set<std::string> taken;
  for (std::string& name : nodeNamesOf(graph)) taken.insert(std::move(name));
  for (std::string& name : tensorNamesOf(graph)) taken.insert(std::move(name));
  std::string name = wanted;
  for (int number = 2; taken.contains(name); ++number) name = fmt::format("{}_{}", wanted, number);
  return name;
}

Result<void> checkNamesExist(const Graph& graph, const Edit& edit) {
  const Mentions names = std::visit([](const auto& kind) { return mentionsOf(kind); }, edit);
  for (const std::string& name : names.nodes) TRY(checkAmong(nodeNamesOf(graph), name, "node"));
  for (const std::string& name : names.tensors) {
    TRY(checkAmong(tensorNamesOf(graph), name, "tensor"));
  }
  return {};
}

std::string suggestionFor(const std::string& word, const std::vector<std::string>& candidates,
                          char quote) {
  constexpr size_t kMostSlips = 3;
  size_t fewest = std::clamp<size_t>(word.size() / 3, 1, kMostSlips) + 1;
  const std::string* nearest = nullptr;
  for (const std::string& candidate : candidates) {
    const auto [shorter, longer] = std::minmax({word.size(), candidate.size()});
    if (longer - shorter >= fewest) continue;
    if (const size_t slips = slipsBetween(word, candidate); slips < fewest) {
      fewest = slips;
      nearest = &candidate;
    }
  }
  return nearest ? fmt::format(" Did you mean {0}{1}{0}?", quote, *nearest) : "";
}

}  // namespace lowerdeck
