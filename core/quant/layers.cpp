#include "core/quant/layers.h"

#include "core/quant/scales.h"

namespace lowerdeck {
namespace {

bool hasOneScale(const Graph& graph, ValueId id) {
  return id != ValueId::None && graph.type(id).quant && graph.type(id).quant->scales.size() == 1;
}

TensorScale tensorScaleOf(const Value& value) {
  if (!value.type.quant) return {value.id, value.id, value.type.element};
  const QuantParams& quant = *value.type.quant;
  const RealRange range = codedRangeOf(quant, value.type.element);
  return {.value = value.id,
          .floatValue = value.derivation ? value.derivation->from : value.id,
          .element = value.type.element,
          .scale = quant.scale(),
          .zeroPoint = quant.zeroPoint(),
          .low = range.min,
          .high = range.max};
}

void addFilters(const Graph& graph, const Node& node, const FilterLayout& layout,
                QuantizedLayer& layer) {
  const Value* stored = storedFiltersOf(graph, node);
  if (!stored) return;
  const Constant& filters = stored->constant;
  layer.filterElement = stored->type.element;
  layer.filterShape = filters.shape();
  layer.channels = layer.filterShape[layout.axis];
  // Every weight is used once for each pixel that the window slides over.
  const bool isTransposed = node.is(OpKind::TransposedConv);
  const int64_t pixels =
      isTransposed ? graph.type(node.input(layout.data)).sizeOrZero() / layer.filterShape.back()
                   : graph.type(node.output()).sizeOrZero() / layer.channels;
  layer.multiplyAdds = pixels * filters.size();
}

void addWeightBytes(const Value& value, QuantizedLayer& layer) {
  if (!value.constant || value.type.realElement() == ElementType::Int32 ||
      value.type.realElement() == ElementType::Int64) {
    return;
  }
  const bool isPacked = value.type.element == ElementType::Int4;
  layer.weightBytes += isPacked ? (value.constant.size() + 1) / 2 : value.constant.byteSize();
  layer.floatWeightBytes += value.constant.size() * sizeOf(ElementType::Float32);
}

QuantizedLayer layerOf(const Graph& graph, const Node& node, std::string title) {
  QuantizedLayer layer{.node = node.id, .name = node.name, .title = std::move(title)};
  layer.output = tensorScaleOf(graph.value(node.output()));
  const std::optional<FilterLayout> layout = node.traits().filters;
  for (size_t i = 0; i < node.inputs.size(); ++i) {
    if (!node.hasInput(i)) continue;
    const Node* widening = graph.producer(node.input(i), OpKind::Dequantize);
    addWeightBytes(graph.value(widening ? widening->input(0) : node.input(i)), layer);
    if (layout ? i == layout->data : hasOneScale(graph, node.input(i))) {
      layer.inputs.push_back(tensorScaleOf(graph.value(node.input(i))));
    }
  }
  if (layout) addFilters(graph, node, *layout, layer);
  if (node.is(OpKind::MatMul)) {
    const int64_t depth =
        paddedToRank(graph.shape(node.input(0)), 2).rbegin()[node.traits().transposesFirst];
    layer.multiplyAdds = graph.type(node.output()).sizeOrZero() * depth;
  }
  return layer;
}

}  // namespace

const Value* storedFiltersOf(const Graph& graph, const Node& node) {
  const std::optional<FilterLayout> layout = node.traits().filters;
  if (!layout) return nullptr;
  const ValueId read = node.input(FilterLayout::kFilters);
  const Node* widening = graph.producer(read, OpKind::Dequantize);
  const Value& filters = graph.value(widening ? widening->input(0) : read);
  const bool suits =
      filters.constant && filters.type.rank() > layout->axis && filters.constant.size() > 0;
  return suits ? &filters : nullptr;
}

std::vector<QuantizedLayer> quantizedLayers(const Graph& graph) {
  std::vector<QuantizedLayer> layers;
  for (const Node* node : graph.executionOrder()) {
    const Value* filters = storedFiltersOf(graph, *node);
    const bool hasNarrowFilters = filters && filters->type.element != ElementType::Float32;
    if (!hasNarrowFilters && !hasOneScale(graph, node->output())) continue;
    OpDescription description = graph.describe(*node);
    if (description.category == OpCategory::Movement ||
        description.category == OpCategory::Conversion) {
      continue;
    }
    layers.push_back(layerOf(graph, *node, std::move(description.title)));
  }
  return layers;
}

}  // namespace lowerdeck
