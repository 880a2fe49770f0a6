#include "core/quant/filter_channels.h"

namespace lowerdeck {

FilterChannels FilterChannels::of(const Graph& graph, const Node& layer) {
  const FilterLayout layout = layer.traits().filters.value();
  const Shape& filters = graph.shape(layer.input(FilterLayout::kFilters));
  FilterChannels channels{.outputs = filters[layout.axis],
                          .inputs = graph.shape(layer.input(layout.data)).back(),
                          .depth = filters.back()};
  if (filters.size() == 2) return channels;
  channels.depthwise = layout.axis != 0;
  if (channels.depthwise) channels.depth = 1;
  channels.groups = channels.inputs / channels.depth;
  channels.taps = filters[1] * filters[2];
  return channels;
}

Ints FilterChannels::inputsOf(int64_t group) const {
  Ints read(columns());
  for (int64_t column = 0; column < columns(); ++column)
    read[column] = (group * depth + column % depth) % inputs;
  return read;
}

}  // namespace lowerdeck
