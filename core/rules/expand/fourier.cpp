#include <cmath>
#include <numbers>
#include "core/rules/expand/expansion.h"
#include "core/tensor/movement.h"

namespace lowerdeck::expansion {
namespace {

// A transform as a matrix product takes the square of its length.
constexpr int64_t kLongestTransform = 4096;

struct Transform {
  int64_t length = 0;
  std::array<int64_t, 2> given{};  // How many numbers it reads, and whether they have 1 part or 2.
  std::array<int64_t, 2> found{};
  bool isInverse = false;
};

// [given number, its part, found number, its part]
Tensor matrixOf(const Transform& t) {
  if (t.length < 1 || std::max(t.length, t.given[0]) > kLongestTransform)
    Call::decline("Its length is {}; from 1 to {} are supported.", t.length, kLongestTransform);
  if (t.given[1] != 1 && t.given[1] != 2)
    Call::decline("Its last axis has {} numbers; expected 1 or 2.", t.given[1]);
  // A real result comes from half a spectrum, whose inner bins stand for their mirror images too.
  const bool isHalf = t.found[1] == 1;
  Tensor matrix(ElementType::Float32, {t.given[0], t.given[1], t.found[0], t.found[1]});
  float* entry = matrix.mutableData<float>().data();
  for (int64_t n = 0; n < t.given[0]; ++n) {
    const double count = isHalf         ? (2 * n > t.length              ? 0
                                           : n == 0 || 2 * n == t.length ? 1
                                                                         : 2)
                         : n < t.length ? 1
                                        : 0;
    const double weight = t.isInverse ? count / static_cast<double>(t.length) : count;
    for (int64_t part = 0; part < t.given[1]; ++part) {
      for (int64_t k = 0; k < t.found[0]; ++k) {
        const double turns = static_cast<double>(n * k % t.length) /
                             static_cast<double>(t.isInverse ? t.length : -t.length);
        const double angle = 2 * std::numbers::pi * (turns + static_cast<double>(part) / 4);
        *entry++ = static_cast<float>(weight * std::cos(angle));
        if (!isHalf) *entry++ = static_cast<float>(weight * std::sin(angle));
      }
    }
  }
  return matrix;
}

// A product with the matrix of the transform.
Exprs dft(const Call& call) {
  const int64_t rank = call[0].rank();
  const int64_t axis = call.axisOf(0, call.has(2) ? call.number(2) : -2);
  Transform t{.given = {call.fixedSize(0, axis), call.fixedSize(0, -1)},
              .isInverse = call.op.getInt("inverse", 0) != 0};
  const bool isOneSided = call.op.getInt("onesided", 0) != 0;
  t.length = call.has(1)                 ? call.number(1)
             : isOneSided && t.isInverse ? 2 * (t.given[0] - 1)
                                         : t.given[0];
  t.found = {isOneSided && !t.isInverse ? t.length / 2 + 1 : t.length,
             isOneSided && t.isInverse ? 1 : 2};
  const Tensor matrix = matrixOf(t);

  Permutation order = identityPermutation(rank);
  std::swap(order[axis], order[rank - 2]);
  Shape shape(rank - 2, 0);
  shape.push_back(t.given[0] * t.given[1]);
  const Expr rows = call[0].transpose(order).reshape(shape);
  const Expr product = rows.apply(
      "MatMul",
      {rows.constant(matrix.reshaped({shape.back(), t.found[0] * t.found[1]})).to(rows.element())});
  shape.back() = t.found[0];
  shape.push_back(t.found[1]);
  return {product.reshape(shape).transpose(order)};
}

// A convolution whose filters are the windowed waves, and whose stride is the step.
Exprs stft(const Call& call) {
  const int64_t length = call.has(2) ? call.fixedSize(2, 0) : call.number(3);
  if (call.has(3) && call.number(3) != length)
    Call::decline("Its window is not as long as its frame.");
  if (call.number(1) < 1) Call::decline("Its step is {}.", call.number(1));
  const Expr signal = call[0].rank() == 2 ? call[0].unsqueeze({2}) : call[0];
  const int64_t parts = call[0].rank() == 2 ? 1 : call.fixedSize(0, 2);
  const int64_t bins = call.op.getInt("onesided", 1) != 0 ? length / 2 + 1 : length;
  const Tensor waves = transpose(matrixOf({length, {length, parts}, {bins, 2}}), {2, 3, 1, 0});
  Expr filters = signal.constant(waves.reshaped({2 * bins, parts, length})).to(signal.element());
  if (call.has(2)) filters = filters * call[2];
  const Expr frames =
      signal.transpose({0, 2, 1}).apply("Conv", {filters}, {{"strides", Ints{call.number(1)}}});
  return {frames.transpose({0, 2, 1}).reshape({0, 0, bins, 2})};
}

}  // namespace

Expansions fourierExpansions() { return {{"onnx.DFT", {dft}}, {"onnx.STFT", {stft}}}; }

}  // namespace lowerdeck::expansion
