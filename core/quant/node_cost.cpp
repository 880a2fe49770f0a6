#include "core/quant/node_cost.h"

#include <algorithm>

#include <map>
#include "core/backend/backend.h"
#include "core/ops/nn/conv_transpose.h"

namespace lowerdeck {
namespace {

constexpr int64_t kWorkPerActivation = 16;

// Counts are doubles, since the shapes in a file may multiply to more than an integer holds.
class CostCounter {
 public:
  CostCounter(const Graph& graph, const Node& node, const OpDescription& description)
      : graph_(graph), node_(node), description_(description), op_(node.op.name()) {}

  NodeCost run() const {
    double weightBytes = 0;
    for (const ValueId input : node_.inputs) {
      if (const Value* weights = storedWeights(input)) weightBytes += bytesOf(weights->id);
    }
    double outputBytes = 0;
    for (const ValueId output : node_.outputs) outputBytes += bytesOf(output);
    const Value* filters = hasFilters() ? storedWeights(node_.input(filterInput())) : nullptr;
    const Value* output = graph_.findValue(node_.output());
    return {saturated(multiplyAdds()), saturated(weightBytes), saturated(outputBytes),
            output ? output->type.element : ElementType::Unknown,
            filters ? filters->type.element : ElementType::Unknown};
  }

 private:
  // Leaves room to add up a whole graph.
  static int64_t saturated(double count) { return static_cast<int64_t>(std::min(count, 1e14)); }

  bool isOneOf(std::initializer_list<std::string_view> names) const {
    return std::ranges::count(names, op_) > 0;
  }
  bool hasFilters() const {
    return description_.category == OpCategory::Convolution ||
           description_.category == OpCategory::Dense;
  }
  size_t filterInput() const { return op_.starts_with("onnx.QLinear") ? 3 : 1; }

  double elementsOf(ValueId id) const {
    if (id == ValueId::None || !graph_.type(id).ranked) return 0;
    const Shape& shape = graph_.shape(id);
    double count = 1;
    for (size_t axis = 0; axis < shape.size(); ++axis) {
      count *= shape[axis] == kFreeDim ? (axis == 0 ? 1.0 : 0.0) : static_cast<double>(shape[axis]);
    }
    return count;
  }

  // A negative axis counts from the end.
  double sizeAlong(ValueId id, int64_t axis) const {
    if (id == ValueId::None) return 0;
    const Shape& shape = graph_.shape(id);
    if (axis < 0) axis += std::ssize(shape);
    if (axis < 0 || axis >= std::ssize(shape)) return 0;
    return static_cast<double>(std::max<int64_t>(shape[axis], 0));
  }

  double elementsPerIndex(ValueId id, int64_t axis) const {
    const double size = sizeAlong(id, axis);
    return size == 0 ? 0 : elementsOf(id) / size;
  }

  double bytesOf(ValueId id) const {
    if (id == ValueId::None) return 0;
    const ElementType element = graph_.type(id).element;
    const bool isPacked = element == ElementType::Int4 || element == ElementType::UInt4;
    return elementsOf(id) * (isPacked ? 0.5 : static_cast<double>(sizeOf(element)));
  }

  bool isFixed(ValueId id) const {
    const Node* producer = graph_.producer(id);
    return producer ? producer->op.name() == "onnx.Constant" : !!graph_.constant(id);
  }

  // The constant behind an input, which may be widened on its way; or null.
  const Value* storedWeights(ValueId id) const {
    const Node* widening = graph_.producer(id);
    if (widening &&
        (widening->op.name() == "onnx.DequantizeLinear" || widening->is(OpKind::Dequantize))) {
      id = widening->input(0);
    }
    if (!isFixed(id)) return nullptr;
    const ElementType real = graph_.type(id).realElement();
    const bool isIndex =
        real == ElementType::Int64 || (real == ElementType::Int32 && !hasFilters());
    return isIndex ? nullptr : &graph_.value(id);
  }

  // Each step of each sequence uses every matrix once.
  double recurrentMultiplyAdds() const {
    double weights = 0;
    if (op_.starts_with("onnx.")) {
      weights = elementsOf(node_.input(1)) + elementsOf(node_.input(2));
    } else {
      for (const ValueId input : node_.inputs) {
        if (isFixed(input) && graph_.type(input).rank() == 2) weights += elementsOf(input);
      }
    }
    return elementsPerIndex(node_.input(0), -1) * weights;
  }

  double multiplyAdds() const {
    if (isOneOf({"onnx.LSTM", "onnx.GRU", "onnx.RNN"}) || node_.is(OpKind::Recurrent)) {
      return recurrentMultiplyAdds();
    }
    const double outputs = elementsOf(node_.output());
    if (node_.is(OpKind::MatMul)) {
      return outputs * sizeAlong(node_.input(0), node_.traits().transposesFirst ? -2 : -1);
    }
    if (isOneOf({"onnx.MatMul", "onnx.QLinearMatMul", "onnx.MatMulInteger"})) {
      return outputs * sizeAlong(node_.input(0), -1);
    }
    const ValueId filters = node_.input(filterInput());
    if (isOneOf({"onnx.QLinearConv", "onnx.ConvInteger"})) {
      return outputs * elementsPerIndex(filters, 0);
    }
    // A transposed convolution uses every weight once for each pixel of its input.
    if (node_.is(OpKind::TransposedConv))
      return elementsPerIndex(node_.input(node_.traits().filters->data), -1) * elementsOf(filters);
    if (op_ == "onnx.ConvTranspose")
      return elementsPerIndex(node_.input(0), 1) * elementsOf(filters);
    if (const auto* transposed = node_.as<nn::ConvTranspose>()) {
      const int64_t channels = transposed->order == AxisOrder::ChannelsFirst ? 1 : -1;
      return elementsPerIndex(node_.input(0), channels) * elementsOf(filters);
    }
    return description_.filterAxis ? outputs * elementsPerIndex(filters, *description_.filterAxis)
                                   : 0;
  }

  const Graph& graph_;
  const Node& node_;
  const OpDescription& description_;
  std::string op_;
};

}  // namespace

NodeCost costOf(const Graph& graph, const Node& node, const OpDescription& description) {
  return CostCounter(graph, node, description).run();
}

double workOf(const Graph& graph) {
  int64_t work = 1;
  for (const Node* node : graph.nodes()) {
    if (node->output() == ValueId::None) continue;
    work += costOf(graph, *node, graph.describe(*node)).multiplyAdds +
            kWorkPerActivation * graph.type(node->output()).sizeOrZero();
  }
  return static_cast<double>(work);
}

double timeOf(const Graph& graph, Target target, bool asIfAllTaken) {
  constexpr double kLeftOut = 10;
  const double inFloat = target->runsFloat ? 2 : 6;
  double time = 1;
  for (const Node* node : graph.nodes()) {
    if (node->output() == ValueId::None || node->is(OpKind::Reshape) ||
        (node->is(OpKind::Dequantize) && graph.constant(node->input(0))))
      continue;
    const NodeCost cost = costOf(graph, *node, graph.describe(*node));
    const double forType = isFloat(cost.output)                ? inFloat
                           : cost.output == ElementType::Int16 ? 2
                                                               : 1;
    const double own =
        static_cast<double>(cost.multiplyAdds) *
            (isFloat(cost.output) && cost.filters == ElementType::Int8 ? 1 : forType) +
        static_cast<double>(kWorkPerActivation * graph.type(node->output()).sizeOrZero()) * forType;
    const bool isTaken = asIfAllTaken || target->accelerator.empty() ||
                         target->backend().checkAccelerated(target, graph, *node);
    time += own * (isTaken ? 1 : kLeftOut);
  }
  return time;
}

std::vector<std::pair<std::string, double>> multiplyAddShares(const Graph& graph) {
  using enum ElementType;
  std::map<std::string, double> counts;
  double total = 0;
  for (const Node* node : graph.nodes()) {
    const NodeCost cost = costOf(graph, *node, graph.describe(*node));
    if (cost.multiplyAdds == 0) continue;
    const std::string type = cost.filters == Int4      ? "int4"
                             : isInteger(cost.output)  ? nameOf(cost.output)
                             : cost.filters == Int8    ? "dynamic"
                             : cost.filters == Float16 ? "fp16"
                                                       : "float";
    counts[type] += static_cast<double>(cost.multiplyAdds);
    total += static_cast<double>(cost.multiplyAdds);
  }
  std::vector<std::pair<std::string, double>> shares(counts.begin(), counts.end());
  for (auto& [type, share] : shares) share /= total;
  std::ranges::stable_sort(shares, std::greater(), &std::pair<std::string, double>::second);
  return shares;
}

}  // namespace lowerdeck
