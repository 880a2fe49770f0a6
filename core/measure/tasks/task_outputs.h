#pragma once

#include <array>

#include "core/measure/tasks/detection_head.h"
#include "core/samples/sample_set.h"

// One sample's outputs, read as each task needs them. Of two sides, the float model's comes first.
namespace lowerdeck {

inline constexpr float kDecisionThreshold = 0.5F;

// The outputs are real numbers in the source's axis order.
struct TaskOutputs {
  // It leaves out the states that come before the main output.
  TaskOutputs(const Graph& graph, const SampleSet& samples, int64_t sample,
              std::span<const Tensor> inputs, std::span<const Tensor> expected,
              std::span<const Tensor> actual);

  const Graph& graph;  // Lowered. It takes `inputs`.
  const SampleSet& samples;
  int64_t sample = 0;
  std::span<const Tensor> inputs;
  std::span<const Tensor> expected;
  std::span<const Tensor> actual;
  ValueId main = ValueId::None;        // What expected[0] is in the graph.
  size_t signal = 0;                   // The first input that is no state.
  std::optional<PictureSize> picture;  // Of that input.
};

// The first output of both models, with a row for each position.
class OutputRows {
 public:
  OutputRows(const TaskOutputs& outputs, int64_t columns, bool movesChannels = false);

  int64_t count() const { return std::ssize(numbers_[0]) / columns_; }
  bool isPadding(int64_t row) const { return !mask_.empty() && mask_[row] == 0; }
  const std::vector<float>& all(size_t side) const { return numbers_[side]; }
  std::span<const float> at(size_t side, int64_t row) const {
    return std::span(numbers_[side]).subspan(row * columns_, columns_);
  }
  // The columns of the highest numbers, best first.
  Ints bestAt(size_t side, int64_t row, int64_t count) const;
  int64_t topAt(size_t side, int64_t row) const;

 private:
  int64_t columns_;
  std::array<std::vector<float>, 2> numbers_;
  std::vector<float> mask_;
};

// A class for each pixel. With one channel, the foreground is class 0.
struct Masks {
  static constexpr int64_t kBackground = -1;
  static constexpr int64_t kIgnored = -2;
  static Result<Masks> of(const TaskOutputs& outputs);

  PictureSize size;
  std::array<Ints, 2> classes;
  Ints truth;  // Empty unless it was given.
};

// Sound, a spectrum, or a channel-last picture on the scale from 0 to 255.
struct Restored {
  static Result<Restored> of(const TaskOutputs& outputs);

  std::optional<PictureSize> size;
  std::array<std::vector<float>, 2> numbers;
  std::vector<float> truth;  // Empty unless it was given.
};

bool isRowOfScores(const Shape& shape);
// Of a batch of one picture or map, with the channels last.
Shape withChannelsLast(const Shape& shape);
// Nothing unless the input is a picture.
std::optional<PictureSize> pictureOf(const Graph& graph, size_t input = 0);

}  // namespace lowerdeck
