#pragma once

#include "core/measure/tasks/detections.h"
#include "core/tensor/tensor.h"

namespace lowerdeck {

struct PictureSize {
  int64_t height = 0;
  int64_t width = 0;
};

// How a detector's outputs hold its boxes.
class DetectionHead {
 public:
  // Shapes tell the kind, and the float model's numbers tell whether they are still raw. Nothing
  // if it is none of the usual heads.
  static std::optional<DetectionHead> of(std::span<const Tensor> floatOutputs, PictureSize picture);

  // Other models may have outputs like final detections, but hardly like the other heads.
  bool isUnmistakable() const { return kind_ != Kind::Final; }
  int64_t classCount() const {
    return classCount_;
  }  // 0 for final detections.
     // In the pixels of the input.
  Detections read(std::span<const Tensor> outputs) const;

 private:
  enum class Kind { Yolox, Yolov5, Yolov8, BoxesAndScores, Final };
  struct Table;

  Table tableOf(std::span<const Tensor> outputs) const;
  void study(const Table& table);
  std::array<float, 4> cornersOf(const float* box, int64_t row) const;

  Kind kind_ = Kind::Final;
  PictureSize picture_;
  int64_t classCount_ = 0;
  bool hasLogits_ = false;
  bool hasRawBoxes_ = false;
  bool hasCorners_ = false;    // Otherwise a centre and a size.
  bool hasFractions_ = false;  // Of the picture. Otherwise pixels.
  bool hasBackground_ = false;
};

}  // namespace lowerdeck
