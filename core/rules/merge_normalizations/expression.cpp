#include "core/rules/merge_normalizations/expression.h"

#include <cmath>
#include <set>

#include "core/ops/onnx/parameters.h"

namespace lowerdeck {
namespace {

// A constant of one element that does not add axes to `other`.
std::optional<float> numberBeside(const Graph& graph, ValueId id, ValueId other) {
  if (id == ValueId::None || other == ValueId::None ||
      graph.type(id).rank() > graph.type(other).rank()) {
    return std::nullopt;
  }
  return constantScalar(graph, id);
}

void collectFactors(const Graph& graph, ValueId value, int depth, Product& product) {
  constexpr int kDeepest = 4;
  const Node* node = depth == 0 || graph.useCount(value) == 1 ? graph.producer(value) : nullptr;
  if (!node || depth > kDeepest) {
    product.factors.push_back(value);
    return;
  }
  const std::optional<float> right = numberBeside(graph, node->input(1), node->input(0));
  if (matchOnnx(node, "Mul") && node->inputs.size() == 2) {
    for (const size_t side : {0, 1}) {
      if (const std::optional<float> number =
              numberBeside(graph, node->input(side), node->input(1 - side))) {
        product.coefficient *= *number;
      } else {
        collectFactors(graph, node->input(side), depth + 1, product);
      }
    }
  } else if (matchOnnx(node, "Div") && right) {
    product.coefficient /= *right;
    collectFactors(graph, node->input(0), depth + 1, product);
  } else if (matchOnnx(node, "Pow") && (right == 2.0F || right == 3.0F)) {
    product.factors.insert(product.factors.end(), static_cast<size_t>(*right), node->input(0));
  } else {
    product.factors.push_back(value);
  }
}

}  // namespace

Product productOf(const Graph& graph, ValueId value) {
  Product product;
  collectFactors(graph, value, 0, product);
  return product;
}

ValueId argumentOf(const Graph& graph, ValueId value, std::string_view type) {
  const Node* node = graph.producer(value);
  return matchOnnx(node, type) ? node->input(0) : ValueId::None;
}

Shifted shiftedOf(const Graph& graph, ValueId value) {
  const Node* add = graph.producer(value);
  if (!matchOnnx(add, "Add")) return {};
  for (const size_t side : {0, 1}) {
    if (const std::optional<float> number =
            numberBeside(graph, add->input(side), add->input(1 - side))) {
      return {add->input(1 - side), *number};
    }
  }
  return {};
}

void relyOnWhatStays(const Graph& graph, PatchBuilder& patch, const Node& last, ValueId x) {
  // These nodes and those that they read from, back to x.
  const auto upstreamOf = [&](std::vector<const Node*> open) {
    std::set<NodeId> found;
    while (!open.empty()) {
      const Node* node = open.back();
      open.pop_back();
      if (!node || !found.insert(node->id).second) continue;
      for (const ValueId input : node->inputs)
        open.push_back(input == x ? nullptr : graph.producer(input));
    }
    return found;
  };
  const std::set<NodeId> inside = upstreamOf({&last});
  std::vector<const Node*> readOutside;
  for (const NodeId id : inside) {
    const ValueId output = graph.node(id).output();
    const auto isInside = [&](NodeId user) { return inside.contains(user); };
    if (id != last.id &&
        (graph.isOutput(output) || !std::ranges::all_of(graph.users(output), isInside))) {
      readOutside.push_back(&graph.node(id));
    }
  }
  for (const NodeId id : upstreamOf(readOutside)) patch.relyOn(graph.node(id));
}

bool isAbout(double number, double exact) {
  return std::abs(number - exact) <= 3e-5 * std::abs(exact);
}

}  // namespace lowerdeck
