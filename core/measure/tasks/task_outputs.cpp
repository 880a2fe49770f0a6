#include "core/measure/tasks/task_outputs.h"

#include <algorithm>
#include <cmath>

#include "core/samples/state_pairs.h"
#include "core/tensor/movement.h"
#include "core/tensor/statistics.h"

namespace lowerdeck {
namespace {

// A square says where the pixels are. Otherwise the channels are the shorter axis.
bool hasChannelsFirst(const Shape& shape) {
  if (shape.size() != 4) return false;
  const bool isOblong = shape[1] != shape[2] && shape[2] != shape[3];
  return isOblong ? shape[1] < shape[3] : shape[1] != shape[2];
}

std::optional<PictureSize> pictureIn(const Shape& shape) {
  if (shape.size() != 4) return std::nullopt;
  const Shape last = withChannelsLast(shape);
  const bool isPicture =
      last[0] == 1 && (last[3] == 1 || last[3] == 3) && std::min(last[1], last[2]) > 3;
  return isPicture ? std::optional(PictureSize{last[1], last[2]}) : std::nullopt;
}

// How pixels from 0 to 255 became a restored picture's numbers. A restored picture is about as
// bright as the given one, which tells the scales apart where its range does not.
Preprocessing scaleOf(const TaskOutputs& outputs, const std::vector<float>& numbers) {
  const Summary output = summarize(numbers);
  Preprocessing pixels{.mean = {0}, .std = {1}};
  const Preprocessing unit{.mean = {0}, .std = {255}};
  const Preprocessing centred{.mean = {127.5}, .std = {127.5}};
  const Preprocessing& given = outputs.samples.preprocessing();
  const Tensor& input = outputs.inputs[outputs.signal];
  if (output.max > 4) return pixels;
  if (!outputs.samples.arePictures() || !isFloat(input.element()))
    return output.min < -0.5F ? centred : unit;

  const auto brightness = [](const Preprocessing& scale, double mean) {
    return mean * scale.stdAt(1) + scale.meanAt(1);
  };
  const double wanted = brightness(given, summarize(input.toFloats()).mean());
  const bool mayBeUnit = output.min > -0.5F && output.max < 1.5F;
  return std::min({given, mayBeUnit ? unit : centred, centred},
                  [&](const Preprocessing& a, const Preprocessing& b) {
                    return std::abs(brightness(a, output.mean()) - wanted) <
                           std::abs(brightness(b, output.mean()) - wanted);
                  });
}

// A true mask of one channel may hold 1 or 255. In one of classes, 255 marks what is not labelled.
Ints trueClassesOf(const std::vector<float>& numbers, bool hasForeground, int64_t channels) {
  constexpr int64_t kVoid = 255;
  const float half = std::max(std::ranges::max(numbers) / 2, kDecisionThreshold);
  Ints classes;
  for (const float number : numbers) {
    const int64_t label = std::clamp<int64_t>(std::lround(number), -1, UINT16_MAX);
    const bool isVoid = label < 0 || (label == kVoid && channels <= kVoid);
    classes.push_back(hasForeground ? (number > half ? 0 : Masks::kBackground)
                      : isVoid      ? Masks::kIgnored
                                    : label);
  }
  return classes;
}

}  // namespace

TaskOutputs::TaskOutputs(const Graph& graph, const SampleSet& samples, int64_t sample,
                         std::span<const Tensor> inputs, std::span<const Tensor> expected,
                         std::span<const Tensor> actual)
    : graph(graph), samples(samples), sample(sample), inputs(inputs) {
  const Streaming& streaming = samples.source().streaming;
  const size_t first = mainOutputOf(graph, streaming);
  this->expected = expected.subspan(first);
  this->actual = actual.subspan(first);
  if (!graph.outputs().empty()) main = graph.outputs()[first].value;
  while (signal + 1 < inputs.size() && streaming.states.contains(graph.inputs()[signal].name))
    ++signal;
  picture = pictureIn(inputs[signal].shape());
}

OutputRows::OutputRows(const TaskOutputs& outputs, int64_t columns, bool movesChannels)
    : columns_(std::max<int64_t>(columns, 1)) {
  for (const size_t side : {0, 1}) {
    const Tensor& given = (side == 0 ? outputs.expected : outputs.actual)[0];
    const Shape& shape = outputs.expected[0].shape();
    const Tensor tensor =
        given.size() == elementCount(shape) ? given.reshaped(shape) : resized(given, shape);
    numbers_[side] = (movesChannels ? transpose(tensor, toChannelsLast(4)) : tensor).toFloats();
  }
  for (size_t i = 0; i < outputs.inputs.size(); ++i) {
    if (outputs.graph.inputs()[i].name.find("mask") != std::string::npos &&
        outputs.inputs[i].size() == count())
      mask_ = outputs.inputs[i].toFloats();
  }
}

Ints OutputRows::bestAt(size_t side, int64_t row, int64_t count) const {
  Ints order = identityPermutation(columns_);
  const auto end = order.begin() + std::min(count, columns_);
  std::ranges::partial_sort(order, end, {}, [&](int64_t i) {
    return std::pair(-std::fmax(at(side, row)[i], -HUGE_VALF), i);
  });
  return {order.begin(), end};
}

int64_t OutputRows::topAt(size_t side, int64_t row) const {
  return std::ranges::max_element(at(side, row)) - at(side, row).begin();
}

Result<Masks> Masks::of(const TaskOutputs& outputs) {
  const Shape& shape = outputs.expected[0].shape();
  if (shape.size() < 2 || shape.size() > 4) return fail("its first output is not a map of pixels.");
  const int64_t channels = shape.size() == 4 ? withChannelsLast(shape)[3] : 1;
  const int64_t width = shape.size() == 4 ? withChannelsLast(shape)[2] : shape.back();
  const Graph& graph = outputs.graph;
  const bool hasForeground = channels == 1 && isFloat(graph.type(outputs.main).realElement());
  const OutputRows rows(outputs, channels, hasChannelsFirst(shape));
  Masks masks{{rows.count() / width, width}};
  for (const size_t side : {0, 1}) {
    for (int64_t row = 0; row < rows.count(); ++row) {
      const float first = rows.at(side, row)[0];
      masks.classes[side].push_back(channels > 1 ? rows.topAt(side, row)
                                    : hasForeground
                                        ? (first > kDecisionThreshold ? 0 : kBackground)
                                        : std::clamp<int64_t>(std::lround(first), -1, UINT16_MAX));
    }
  }
  const OutputForm form{rows.count(), masks.size.height, width, channels, true};
  if (const auto truth = TRY(outputs.samples.trueOutputOf(outputs.sample, form)))
    masks.truth = trueClassesOf(truth->numbers, hasForeground, channels);
  return masks;
}

Result<Restored> Restored::of(const TaskOutputs& outputs) {
  const Shape& shape = outputs.expected[0].shape();
  Restored restored{pictureIn(shape)};
  const bool moves = restored.size && hasChannelsFirst(shape);
  const OutputRows rows(outputs, 1, moves);
  restored.numbers = {rows.all(0), rows.all(1)};
  OutputForm form{rows.count()};
  if (const auto size = restored.size)
    form = {rows.count(), size->height, size->width, withChannelsLast(shape)[3]};
  const auto truth = TRY(outputs.samples.trueOutputOf(outputs.sample, form));
  if (truth) restored.truth = truth->numbers;
  if (!restored.size) return restored;

  const auto toLevels = [scale = scaleOf(outputs, rows.all(0)),
                         channels = withChannelsLast(shape)[3]](std::vector<float>& numbers) {
    for (int64_t i = 0; i < std::ssize(numbers); ++i)
      numbers[i] =
          static_cast<float>(numbers[i] * scale.stdAt(i % channels) + scale.meanAt(i % channels));
  };
  std::ranges::for_each(restored.numbers, toLevels);
  if (truth && !truth->isPicture) {
    if (moves)
      restored.truth = transpose(Tensor::of(shape, restored.truth), toChannelsLast(4)).toFloats();
    toLevels(restored.truth);
  }
  return restored;
}

bool isRowOfScores(const Shape& shape) {
  return elementCount(shape) > 1 && std::ranges::count(shape, elementCount(shape)) == 1;
}

Shape withChannelsLast(const Shape& shape) {
  return hasChannelsFirst(shape) ? permuted(shape, toChannelsLast(4)) : shape;
}

std::optional<PictureSize> pictureOf(const Graph& graph, size_t input) {
  return graph.inputs().empty() ? std::nullopt
                                : pictureIn(graph.shape(graph.inputs()[input].value));
}

}  // namespace lowerdeck
