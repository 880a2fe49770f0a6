#include "core/diff/weight_matching.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <limits>
#include <map>
#include <numeric>
#include <optional>

#include "core/diff/stored_operand.h"
#include "core/tensor/quantize.h"

namespace lowerdeck {
namespace {

constexpr int64_t kSketchSize = 64;
constexpr int64_t kFewestSketched = 16;  // Shorter lists are alike by chance.
constexpr int64_t kSketchNeighbours = 32;
constexpr double kFarthestSketch = 0.35;  // A correlation of 0.94.

// Elements from fixed places of a constant, centred and scaled to length 1.
struct Sketch {
  int vertex = 0;
  std::vector<double> numbers;
  double place = 0;  // A projection, so like sketches are near each other when sorted by it.
};
using Sketches = std::vector<Sketch>;

std::optional<Value> largestConstantOf(const Graph& graph, const OutlineVertex& vertex) {
  std::optional<Value> largest;
  for (const ValueId operand : vertex.operands) {
    std::optional<Value> stored = storedOperand(graph, operand);
    if (!stored || !isNumeric(stored->type.element)) continue;
    if (!largest || stored->constant.size() > largest->constant.size()) largest = std::move(stored);
  }
  return largest;
}

// Nothing if the elements are all equal, or not finite.
std::optional<Sketch> sketchOf(const Value& weights, int vertex) {
  const Tensor real = realValues(weights.constant.load(), weights.type);
  const int64_t count = std::min(real.size(), kSketchSize);
  const int64_t stretch = real.size() / count;
  Sketch sketch{vertex, std::vector<double>(count)};
  // One from each stretch, at varying offsets, or all would be the same tap of their filter.
  for (int64_t i = 0; i < count; ++i) {
    sketch.numbers[i] = real.data<float>()[i * stretch + i * 7919 % stretch];
  }
  std::vector<double>& numbers = sketch.numbers;
  const double mean = std::reduce(numbers.begin(), numbers.end()) / static_cast<double>(count);
  for (double& number : numbers) number -= mean;
  const double length =
      std::sqrt(std::inner_product(numbers.begin(), numbers.end(), numbers.begin(), 0.0));
  if (!std::isnormal(length)) return std::nullopt;
  for (double& number : numbers) number /= length;
  sketch.place = std::reduce(numbers.begin(), numbers.begin() + count / 2);
  return sketch;
}

double distanceBetween(const Sketch& first, const Sketch& second) {
  double sum = 0;
  for (size_t i = 0; i < first.numbers.size(); ++i) {
    const double gap = first.numbers[i] - second.numbers[i];
    sum += gap * gap;
  }
  return std::sqrt(sum);
}

// The one of `sorted` that is near, and less than half as far as the next; or null.
const Sketch* clearlyNearest(const Sketch& sketch, const Sketches& sorted) {
  const int64_t middle =
      std::ranges::lower_bound(sorted, sketch.place, {}, &Sketch::place) - sorted.begin();
  const int64_t end = std::min(middle + kSketchNeighbours, std::ssize(sorted));
  const Sketch* nearest = nullptr;
  double least = std::numeric_limits<double>::infinity();
  double next = least;
  for (int64_t i = std::max<int64_t>(middle - kSketchNeighbours, 0); i < end; ++i) {
    const double distance = distanceBetween(sketch, sorted[i]);
    next = std::min(next, std::max(distance, least));
    if (distance >= least) continue;
    least = distance;
    nearest = &sorted[i];
  }
  return least < kFarthestSketch && 2 * least < next ? nearest : nullptr;
}

}  // namespace

Result<std::vector<std::pair<int, int>>> pairsByWeights(const Outline& first, const Outline& second,
                                                        const Task& task) {
  std::map<std::pair<OpCategory, Shape>, std::array<Sketches, 2>> groups;
  for (const int side : {0, 1}) {
    const Outline& outline = side == 0 ? first : second;
    for (int index = 0; index < outline.size(); ++index) {
      TRY(task.report("Matching weights", side * first.size() + index,
                      first.size() + second.size()));
      const OutlineVertex& vertex = outline.vertices[index];
      if (vertex.isCarrier) continue;
      const std::optional<Value> weights = largestConstantOf(outline.graph, vertex);
      if (!weights || weights->constant.size() < kFewestSketched) continue;
      if (std::optional<Sketch> sketch = sketchOf(*weights, index)) {
        groups[{vertex.description.category, weights->type.shape}][side].push_back(
            std::move(*sketch));
      }
    }
  }

  std::vector<std::pair<int, int>> pairs;
  for (auto& [key, sides] : groups) {
    for (Sketches& sketches : sides) std::ranges::stable_sort(sketches, {}, &Sketch::place);
    for (const Sketch& sketch : sides[0]) {
      const Sketch* other = clearlyNearest(sketch, sides[1]);
      if (other && clearlyNearest(*other, sides[0]) == &sketch) {
        pairs.emplace_back(sketch.vertex, other->vertex);
      }
    }
  }
  std::ranges::sort(pairs);
  return pairs;
}

}  // namespace lowerdeck
