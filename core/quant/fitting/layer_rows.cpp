#include "core/quant/fitting/layer_rows.h"

#include <algorithm>
#include <cmath>
#include <numbers>

#include "core/ops/nn/window.h"
#include "core/tensor/quantize.h"

namespace lowerdeck {
namespace {

constexpr int64_t kMostNumbers = int64_t{16} << 20;  // In all rows together.
constexpr int64_t kOutside = -1;

Shape outputShapeFor(const Graph& graph, const Node& layer, const Shape& data) {
  if (graph.type(layer.output()).hasStaticShape()) return graph.shape(layer.output());
  Operands operands = graph.operands(layer);
  const Value sized{.type = {ElementType::Float32, data}};
  operands[layer.traits().filters->data] = &sized;
  const Result<Types> types = layer.op.infer(operands, 1);
  return types && (*types)[0].hasStaticShape() ? (*types)[0].shape : Shape{0, 1};
}

// Finds the data under each tap, for one pixel of the output.
class TapFinder {
 public:
  TapFinder(const Graph& graph, const Node& layer, const Shape& data)
      : data_(data),
        output_(outputShapeFor(graph, layer, data)),
        transposed_(layer.is(OpKind::TransposedConv)) {
    const Shape& filters = graph.shape(layer.input(FilterLayout::kFilters));
    rowLength_ = filters.back();
    if (layer.is(OpKind::Dense)) return;
    const OpTraits& traits = layer.traits();
    window_ = {{filters[1], filters[2]},
               traits.strides,
               transposed_ ? Ints{1, 1} : traits.dilations,
               {0, 0},
               {0, 0}};
    // A transposed one pads as the convolution does that leads from its output back to its data.
    const Shape& padded = transposed_ ? output_ : data_;
    if (traits.padsToSame) window_ = window_.withSamePadding({padded[1], padded[2]});
  }

  int64_t pixels() const { return elementCount(output_) / output_.back(); }

  // Where its first channel is, or kOutside.
  int64_t offsetOf(int64_t pixel, int64_t tap) const {
    if (window_.kernel.empty()) return pixel * rowLength_;
    const int64_t y = coordinateOf(0, pixel / output_[2] % output_[1], tap / window_.kernel[1]);
    const int64_t x = coordinateOf(1, pixel % output_[2], tap % window_.kernel[1]);
    if (y < 0 || y >= data_[1] || x < 0 || x >= data_[2]) return kOutside;
    return ((pixel / (output_[1] * output_[2]) * data_[1] + y) * data_[2] + x) * data_[3];
  }

 private:
  int64_t coordinateOf(int64_t axis, int64_t position, int64_t tap) const {
    const int64_t stride = window_.strides[axis];
    const int64_t shift = tap * window_.dilations[axis] - window_.padsBefore[axis];
    if (!transposed_) return position * stride + shift;
    return (position - shift) % stride == 0 ? (position - shift) / stride : kOutside;
  }

  Shape data_;
  Shape output_;
  bool transposed_;
  int64_t rowLength_ = 0;  // Of a dense layer, which has no window.
  Window window_;
};

// One from each of `count` equal stretches, at a place that follows no pattern of the picture.
int64_t spreadPixel(int64_t row, int64_t count, int64_t pixels) {
  const int64_t first = row % count * pixels / count;
  const int64_t length = (row % count + 1) * pixels / count - first;
  const double place = std::fmod(static_cast<double>(row) * std::numbers::phi, 1);
  return first + static_cast<int64_t>(place * static_cast<double>(length));
}

}  // namespace

Result<LayerRows> gatherRows(const Graph& graph, const Node& layer, std::span<const Tensor> exact,
                             std::span<const Tensor> actual, const TensorType& actualType,
                             int64_t wantedRows, const Task& task) {
  const FilterChannels channels = FilterChannels::of(graph, layer);
  std::vector<TapFinder> finders;
  finders.reserve(exact.size());
  for (const Tensor& data : exact) finders.emplace_back(graph, layer, data.shape());
  const int64_t samples = std::ssize(exact);
  const int64_t width = channels.groups * channels.columns();
  const int64_t wanted = std::min(channels.depthwise ? wantedRows / 4 : wantedRows,
                                  kMostNumbers / std::max(width, channels.outputs));
  // Where each sample's rows start and how many it has. The even samples make the first half.
  std::vector<std::pair<int64_t, int64_t>> stretches(samples);
  LayerRows rows;
  for (const int64_t half : {0, 1}) {
    rows.firstHalf = rows.count;
    for (int64_t sample = half; sample < samples; sample += 2) {
      const bool areAlike = exact[sample].shape() == actual[sample].shape();
      stretches[sample] = {rows.count, areAlike ? std::min(std::max<int64_t>(wanted / samples, 1),
                                                           finders[sample].pixels())
                                                : 0};
      rows.count += stretches[sample].second;
    }
  }
  rows.exact.resize(rows.count * width);
  rows.actual.resize(rows.count * width);

  const auto copyRows = [&](const Tensor& data, int64_t sample, std::vector<float>& to) {
    const auto [firstRow, each] = stretches[sample];
    const TapFinder& finder = finders[sample];
    const float* from = data.data<float>().data();
    // Each group's rows lie far from the next one's, so a group gets some of them at a time.
    constexpr int64_t kRowsAtOnce = 32;
    Ints offsets;
    for (int64_t top = firstRow; top < firstRow + each; top += kRowsAtOnce) {
      offsets.clear();
      for (int64_t row = top; row < std::min(top + kRowsAtOnce, firstRow + each); ++row) {
        const int64_t pixel = spreadPixel(row, each, finder.pixels());
        for (int64_t tap = 0; tap < channels.taps; ++tap)
          offsets.push_back(finder.offsetOf(pixel, tap));
      }
      for (int64_t group = 0; group < channels.groups; ++group) {
        float* into = &to[(group * rows.count + top) * channels.columns()];
        for (const int64_t offset : offsets) {
          if (offset != kOutside && channels.depth == 1) {
            *into = from[offset + group];
          } else if (offset != kOutside) {
            std::copy_n(from + offset + group * channels.depth, channels.depth, into);
          }
          into += channels.depth;
        }
      }
    }
  };
  TRY(forEachIndex(task, samples, [&](int64_t sample) -> Result<void> {
    copyRows(exact[sample], sample, rows.exact);
    copyRows(realValues(actual[sample], actualType), sample, rows.actual);
    return {};
  }));
  return rows;
}

}  // namespace lowerdeck
