#include "core/measure/tasks/detection_head.h"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "core/tensor/movement.h"

namespace lowerdeck {
namespace {

constexpr int64_t kBoxNumbers = 4;
constexpr int64_t kAnchorsPerCell = 3;
constexpr std::array<int64_t, 3> kYoloStrides{8, 16, 32};
// YOLOv5's stock anchors, in pixels: a width and a height, by stride.
constexpr std::array<std::array<float, 2 * kAnchorsPerCell>, 3> kYolov5Anchors{
    {{10, 13, 16, 30, 33, 23}, {30, 61, 62, 45, 59, 119}, {116, 90, 156, 198, 373, 326}}};

int64_t cellsAlong(int64_t pixels, int64_t stride) { return (pixels + stride - 1) / stride; }

int64_t cellCountOf(PictureSize picture) {
  int64_t count = 0;
  for (const int64_t stride : kYoloStrides)
    count += cellsAlong(picture.height, stride) * cellsAlong(picture.width, stride);
  return count;
}

float probabilityOf(float logit) { return 1 / (1 + std::exp(-logit)); }

int64_t columnsOf(const Tensor& tensor) { return tensor.rank() == 0 ? 1 : tensor.shape().back(); }
int64_t rowsOf(const Tensor& tensor) { return tensor.size() / columnsOf(tensor); }

}  // namespace

// A row for each box: its four numbers, and then its scores.
struct DetectionHead::Table {
  std::vector<float> numbers;
  int64_t columns = 0;

  int64_t rows() const { return std::ssize(numbers) / columns; }
  std::span<const float> row(int64_t index) const {
    return std::span(numbers).subspan(index * columns, columns);
  }
};

std::optional<DetectionHead> DetectionHead::of(std::span<const Tensor> floatOutputs,
                                               PictureSize picture) {
  if (floatOutputs.empty() || std::ranges::count(floatOutputs, 0, &Tensor::size) > 0)
    return std::nullopt;
  const Tensor& first = floatOutputs.front();
  const int64_t cells = cellCountOf(picture);
  int64_t rows = 0;
  for (const Tensor& output : floatOutputs)
    rows += columnsOf(output) == columnsOf(first) ? rowsOf(output) : 0;
  const bool hasClasses = columnsOf(first) > kBoxNumbers + 1;
  const auto boxes = std::ranges::find(floatOutputs, kBoxNumbers, columnsOf);

  DetectionHead head;
  head.picture_ = picture;
  if (first.rank() == 3 && columnsOf(first) == cells && first.shape()[0] == 1 &&
      rowsOf(first) > kBoxNumbers) {
    head.kind_ = Kind::Yolov8;
  } else if (hasClasses && (rows == cells || rows == kAnchorsPerCell * cells)) {
    head.kind_ = rows == cells ? Kind::Yolox : Kind::Yolov5;
  } else if (floatOutputs.size() == 2 && boxes != floatOutputs.end() && first.rank() == 3 &&
             floatOutputs[1].rank() == 3 && rowsOf(first) == rowsOf(floatOutputs[1]) &&
             rowsOf(first) > 1) {
    head.kind_ = Kind::BoxesAndScores;
  } else if (floatOutputs.size() > 1 || columnsOf(first) != kBoxNumbers + 2) {
    return std::nullopt;
  }
  head.study(head.tableOf(floatOutputs));
  // Offsets from prior boxes that the model does not give.
  if (head.hasRawBoxes_ && head.kind_ != Kind::Yolox && head.kind_ != Kind::Yolov5)
    return std::nullopt;
  return head;
}

DetectionHead::Table DetectionHead::tableOf(std::span<const Tensor> outputs) const {
  const auto matrixOf = [](const Tensor& tensor) {
    return cast(tensor, ElementType::Float32).reshaped({rowsOf(tensor), columnsOf(tensor)});
  };
  std::vector<Tensor> parts(outputs.size());
  std::ranges::transform(outputs, parts.begin(), matrixOf);
  Tensor all = parts.front();
  if (kind_ == Kind::Yolov8) {
    all = transpose(all, {1, 0});
  } else if (kind_ == Kind::BoxesAndScores) {
    if (columnsOf(parts[0]) != kBoxNumbers) std::swap(parts[0], parts[1]);
    all = concat(parts, 1);
  } else {
    std::erase_if(parts, [&](const Tensor& part) { return columnsOf(part) != columnsOf(all); });
    // The finest grid comes first.
    std::ranges::stable_sort(parts, std::greater(), rowsOf);
    all = concat(parts, 0);
  }
  return {all.toFloats(), columnsOf(all)};
}

void DetectionHead::study(const Table& table) {
  constexpr float kSlack = 0.01F;
  constexpr float kLargestFraction = 4;
  int64_t negativeSizes = 0;
  int64_t ordered = 0;
  hasFractions_ = picture_.width > 0;
  hasBackground_ = kind_ == Kind::BoxesAndScores && table.columns > kBoxNumbers + 1;
  for (int64_t index = 0; index < table.rows(); ++index) {
    const std::span<const float> row = table.row(index);
    const std::span<const float> scores =
        row.subspan(kBoxNumbers, kind_ == Kind::Final ? 1 : std::dynamic_extent);
    hasFractions_ &= std::ranges::max(row.first(kBoxNumbers)) < kLargestFraction;
    negativeSizes += std::min(row[2], row[3]) < 0 ? 1 : 0;
    ordered += row[0] <= row[2] && row[1] <= row[3] ? 1 : 0;
    hasLogits_ |= std::ranges::min(scores) < -kSlack || std::ranges::max(scores) > 1 + kSlack;
    hasBackground_ &= std::abs(std::reduce(scores.begin(), scores.end()) - 1) < kSlack;
  }
  hasCorners_ =
      kind_ == Kind::Final || (kind_ == Kind::BoxesAndScores && 20 * ordered >= 19 * table.rows());
  hasRawBoxes_ = !hasCorners_ && negativeSizes > 0;
  hasFractions_ &= !hasRawBoxes_;
  const bool hasExtraScore = hasBackground_ || kind_ == Kind::Yolox || kind_ == Kind::Yolov5;
  if (kind_ != Kind::Final) classCount_ = table.columns - kBoxNumbers - (hasExtraScore ? 1 : 0);
}

std::array<float, 4> DetectionHead::cornersOf(const float* box, int64_t row) const {
  if (hasCorners_) return {box[0], box[1], box[2], box[3]};
  std::array<float, 4> real{box[0], box[1], box[2], box[3]};
  for (size_t level = 0; hasRawBoxes_ && level < kYoloStrides.size(); ++level) {
    const int64_t across = cellsAlong(picture_.width, kYoloStrides[level]);
    const int64_t cells = across * cellsAlong(picture_.height, kYoloStrides[level]);
    const int64_t rows = cells * (kind_ == Kind::Yolov5 ? kAnchorsPerCell : 1);
    if (row >= rows) {
      row -= rows;
      continue;
    }
    const std::array<int64_t, 2> cell{row % across, row % cells / across};
    const auto stride = static_cast<float>(kYoloStrides[level]);
    for (const size_t axis : {0, 1}) {
      const bool isYolox = kind_ == Kind::Yolox;
      const float growth = 2 * probabilityOf(box[2 + axis]);
      real[axis] = stride * (static_cast<float>(cell[axis]) +
                             (isYolox ? box[axis] : 2 * probabilityOf(box[axis]) - 0.5F));
      real[2 + axis] = isYolox ? stride * std::exp(box[2 + axis])
                               : growth * growth * kYolov5Anchors[level][2 * (row / cells) + axis];
    }
    break;
  }
  return {real[0] - real[2] / 2, real[1] - real[3] / 2, real[0] + real[2] / 2,
          real[1] + real[3] / 2};
}

Detections DetectionHead::read(std::span<const Tensor> outputs) const {
  const Table table = tableOf(outputs);
  const bool hasObjectness = kind_ == Kind::Yolox || kind_ == Kind::Yolov5;
  const auto scoreOf = [&](float number) { return hasLogits_ ? probabilityOf(number) : number; };
  Detections all;
  for (int64_t index = 0; index < table.rows(); ++index) {
    const std::span<const float> row = table.row(index);
    const std::span<const float> classes =
        row.subspan(kBoxNumbers + (hasObjectness || hasBackground_ ? 1 : 0));
    const auto best = std::ranges::max_element(classes);
    Detection one{{},
                  scoreOf(*best) * (hasObjectness ? scoreOf(row[kBoxNumbers]) : 1),
                  best - classes.begin()};
    if (kind_ == Kind::Final)
      one = {{}, scoreOf(row[kBoxNumbers]), std::lround(row[kBoxNumbers + 1])};
    if (!(one.score > kLeastDetectionScore)) continue;
    one.corners = cornersOf(row.data(), index);
    for (size_t i = 0; hasFractions_ && i < one.corners.size(); ++i)
      one.corners[i] *= static_cast<float>(i % 2 == 0 ? picture_.width : picture_.height);
    all.push_back(one);
  }
  if (kind_ != Kind::Final) return withoutRivals(std::move(all));
  std::ranges::stable_sort(all, std::greater(), &Detection::score);
  return all;
}

}  // namespace lowerdeck
