#include "core/measure/views/sample_view.h"

#include <algorithm>
#include <cmath>

#include "core/backends/backends.h"
#include "core/measure/comparison/comparison_layers.h"
#include "core/measure/views/spectrogram.h"
#include "core/measure/whole_outputs.h"
#include "core/run/float/float_engine.h"
#include "core/samples/text_table.h"

namespace lowerdeck {
namespace {

using Rgb = std::array<uint16_t, 3>;
constexpr std::array<const char*, 2> kSideNames{"float", "converted"};

Picture plainPicture(PictureSize size) {
  constexpr uint16_t kGrey = 96;
  return {size.width, size.height, 3, std::vector(size.width * size.height * 3, kGrey)};
}

ViewBox viewBoxOf(const Detection& box, ViewBox::Fate fate, const SampleSet& samples) {
  using enum ViewBox::Fate;
  std::string text = samples.className(box.label);
  if (numberIn(text)) text = fmt::format("class {}", text);
  if (fate != True) text += fmt::format(": {:.2f}", box.score);
  return {box.corners, text + (fate == Lost ? ", lost" : fate == New ? ", new" : ""), fate};
}

SampleView viewBoxes(const TaskSample& judged, const Picture& ground, const SampleSet& samples,
                     bool showsTruth) {
  using enum ViewBox::Fate;
  const std::array sure{sureOnesOf(judged.boxes[0]), sureOnesOf(judged.boxes[1])};
  const Ints matches = matchesOf(sure[1], sure[0], kSameBoxOverlap);
  SampleView view{{{kSideNames[0], ground}, {kSideNames[1], ground}},
                  {"box", "float's score", "converted score", "overlap"}};
  for (int64_t i = 0; i < std::ssize(sure[0]); ++i) {
    const Detection& box = sure[0][i];
    const auto match = std::ranges::find(matches, i);
    const bool isLost = match == matches.end();
    view.pictures[0].boxes.push_back(viewBoxOf(box, isLost ? Lost : Kept, samples));
    // A lost box may still be there, with too low a score.
    const Ints faint = matchesOf({box}, judged.boxes[1], kSameBoxOverlap);
    const Detection* twin = !isLost         ? &sure[1][match - matches.begin()]
                            : faint[0] >= 0 ? &judged.boxes[1][faint[0]]
                                            : nullptr;
    view.rows.push_back(
        {{viewBoxOf(box, True, samples).text + (isLost ? ", lost" : ""),
          fmt::format("{:.2f}", box.score), twin ? fmt::format("{:.2f}", twin->score) : "none",
          twin ? fmt::format("{:.2f}", overlapOf(box, *twin)) : ""},
         isLost});
  }
  for (size_t i = 0; i < sure[1].size(); ++i) {
    const Detection& box = sure[1][i];
    view.pictures[1].boxes.push_back(viewBoxOf(box, matches[i] < 0 ? New : Kept, samples));
    if (matches[i] >= 0) continue;
    const int64_t faint = matchesOf({box}, judged.boxes[0], kSameBoxOverlap)[0];
    view.rows.push_back(
        {{viewBoxOf(box, True, samples).text + ", new",
          faint < 0 ? "none" : fmt::format("{:.2f}", judged.boxes[0][faint].score),
          fmt::format("{:.2f}", box.score),
          faint < 0 ? "" : fmt::format("{:.2f}", overlapOf(box, judged.boxes[0][faint]))},
         true});
  }
  std::ranges::stable_partition(view.rows, &ViewRow::differs);
  if (!judged.hasTruth || !showsTruth) return view;
  view.pictures.push_back({"truth", ground});
  for (const Detection& box : judged.trueBoxes)
    view.pictures.back().boxes.push_back(viewBoxOf(box, True, samples));
  return view;
}

// Mixes a colour into each pixel for which `colourAt` has one. It takes a pixel of the masks.
template <class ColourAt>
Picture tinted(Picture picture, PictureSize masks, const ColourAt& colourAt) {
  for (int64_t at = 0; at < picture.width * picture.height; ++at) {
    const std::optional<Rgb> colour =
        colourAt(at / picture.width * masks.height / picture.height * masks.width +
                 at % picture.width * masks.width / picture.width);
    for (int64_t channel = 0; channel < 3; ++channel) {
      uint16_t& level = picture.pixels[3 * at + channel];
      level = static_cast<uint16_t>(colour ? (level + 2 * (*colour)[channel]) / 3 : level * 2 / 3);
    }
  }
  return picture;
}

Result<SampleView> viewMasks(const TaskOutputs& outputs, const std::optional<Picture>& given,
                             bool showsTruth) {
  constexpr std::array<Rgb, 7> kClassColours{{{0, 158, 115},
                                              {86, 180, 233},
                                              {240, 228, 66},
                                              {204, 121, 167},
                                              {0, 114, 178},
                                              {230, 159, 0},
                                              {213, 94, 0}}};
  constexpr Rgb kLost{255, 40, 40};
  constexpr Rgb kNew{60, 140, 255};
  const Masks masks = TRY(Masks::of(outputs));
  const Picture ground = given.value_or(plainPicture(masks.size));
  const auto pictureOf = [&](const Ints& classes) {
    return tinted(ground, masks.size, [&](int64_t at) -> std::optional<Rgb> {
      if (classes[at] < 0) return std::nullopt;
      return kClassColours[classes[at] % kClassColours.size()];
    });
  };
  const auto& [floats, converted] = masks.classes;
  const bool hasBackground = std::ranges::count(floats, Masks::kBackground) > 0;
  SampleView view{{{kSideNames[0], pictureOf(floats)},
                   {kSideNames[1], pictureOf(converted)},
                   {hasBackground ? "lost in red, new in blue" : "where they differ",
                    tinted(ground, masks.size, [&](int64_t at) -> std::optional<Rgb> {
                      if (masks.classes[0][at] == masks.classes[1][at]) return std::nullopt;
                      return masks.classes[0][at] == Masks::kBackground ? kNew : kLost;
                    })}}};
  if (showsTruth && !masks.truth.empty())
    view.pictures.push_back({"truth", pictureOf(masks.truth)});
  return view;
}

Result<SampleView> viewRestored(const TaskOutputs& outputs) {
  constexpr float kMagnified = 8;
  const Restored restored = TRY(Restored::of(outputs));
  const auto& [floats, converted] = restored.numbers;
  std::vector<float> error(floats.size());
  std::ranges::transform(converted, floats, error.begin(), std::minus());
  std::vector<std::pair<std::string, std::vector<float>>> shown{
      {kSideNames[0], floats}, {kSideNames[1], converted}, {"difference", error}};
  if (!restored.truth.empty()) shown.emplace_back("truth", restored.truth);
  SampleView view;
  if (!restored.size) {
    const Shape& shape = outputs.expected[0].shape();
    const float loudest = std::ranges::max(spectrogramOf(floats, shape).toFloats());
    for (const auto& [caption, numbers] : shown)
      view.pictures.push_back({caption, pictureOfLevels(spectrogramOf(numbers, shape), loudest)});
    return view;
  }
  shown[2].first = fmt::format("difference × {}", kMagnified);
  for (float& number : shown[2].second) number = 128 + kMagnified * number;
  const auto [height, width] = *restored.size;
  for (const auto& [caption, numbers] : shown) {
    Picture picture{width, height, std::ssize(numbers) / (width * height)};
    for (const float number : numbers)
      picture.pixels.push_back(
          static_cast<uint16_t>(std::fmin(std::fmax(number + 0.5F, 0.0F), 255.0F)));
    view.pictures.push_back({caption, picture.asRgb8()});
  }
  return view;
}

SampleView viewClasses(const TaskOutputs& outputs) {
  constexpr int64_t kTop = 5;
  const OutputRows rows(outputs, outputs.expected[0].size());
  const std::optional<int64_t> label = outputs.samples.label(outputs.sample);
  Ints classes = rows.bestAt(0, 0, kTop);
  Ints others = rows.bestAt(1, 0, kTop);
  if (label && *label < outputs.expected[0].size()) others.push_back(*label);
  for (const int64_t other : others) {
    if (std::ranges::count(classes, other) == 0) classes.push_back(other);
  }
  SampleView view{.headings = {"class", kSideNames[0], kSideNames[1]}};
  for (const int64_t one : classes) {
    view.rows.push_back(
        {{outputs.samples.className(one) + (one == label ? " (the label)" : ""),
          fmt::format("{:.3g}", rows.at(0, 0)[one]), fmt::format("{:.3g}", rows.at(1, 0)[one])},
         one == others[0] && one != classes[0] && one != label});
  }
  return view;
}

SampleView viewTokens(const TaskOutputs& outputs) {
  const OutputRows rows(outputs, outputs.expected[0].shape().back());
  SampleView view{.headings = {"position", "float's next token", "converted next token"}};
  bool hasDiffered = false;
  for (int64_t row = 0; row < rows.count(); ++row) {
    if (rows.isPadding(row)) continue;
    const bool differs = rows.topAt(0, row) != rows.topAt(1, row);
    const char* mark = !differs                           ? ""
                       : std::exchange(hasDiffered, true) ? ", differs"
                                                          : ", differs first";
    view.rows.push_back(
        {{fmt::format("{}{}", row, mark), outputs.samples.className(rows.topAt(0, row)),
          outputs.samples.className(rows.topAt(1, row))},
         differs});
  }
  return view;
}

}  // namespace

Result<SampleView> viewSample(const ComparedModels& models, const SampleSet& samples,
                              const Comparison& comparison, int64_t sample, bool showsSample) {
  const std::optional<TaskKind> kind = comparison.task.kind;
  if (!kind || kind == TaskKind::Embed || kind == TaskKind::Frames ||
      (kind == TaskKind::Restore && !showsSample))
    return SampleView();
  const Graph& floatGraph = models.floatGraph;
  const std::optional<Picture> picture = showsSample ? samples.preview(sample) : std::nullopt;
  if (kind == TaskKind::Detect) {
    const std::optional<PictureSize> size = pictureOf(floatGraph);
    SampleView view = viewBoxes(comparison.task.samples[sample],
                                picture.value_or(plainPicture(size.value_or(PictureSize()))),
                                samples, showsSample);
    if (!size) view.pictures.clear();
    return view;
  }
  const Graph& result = models.timeline.result();
  const std::vector<Tensor> inputs = TRY(floatInputs(models, samples, sample));
  const Captured floats = TRY(TRY(floatEngine(floatGraph, FloatMode::Probe)).capture(inputs));
  std::vector<Tensor> expected;
  for (const Port& port : floatGraph.outputs()) expected.push_back(floats.at(port.value));
  expected = wholeTensors(floatGraph, expected);
  const std::vector<Tensor> given =
      TRY(convertedInputs(models, floats, samples.convertedStates(sample)));
  const std::vector<Tensor> actual =
      wholeTensors(result, TRY(TRY(deviceEngine(result, {models.rounding})).run(given)));
  const TaskOutputs outputs{floatGraph, samples, sample, inputs, expected, actual};
  if (kind == TaskKind::Segment) return viewMasks(outputs, picture, showsSample);
  if (kind == TaskKind::Restore) return viewRestored(outputs);
  SampleView view = kind == TaskKind::Tokens ? viewTokens(outputs) : viewClasses(outputs);
  if (picture) view.pictures.push_back({"", *picture});
  return view;
}

}  // namespace lowerdeck
