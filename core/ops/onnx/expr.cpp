#include "core/ops/onnx/expr.h"

#include <algorithm>

namespace lowerdeck {

int64_t Expr::rank() const {
  if (type().ranked) return type().rank();
  throw OperandError(fmt::format("The rank of '{}' is not known.", builder_->value(id_).name));
}

Expr Expr::apply(const std::string& type, const std::vector<Expr>& others,
                 std::vector<Attribute> attributes) const {
  ValueIds inputs{id_};
  for (const Expr& other : others) inputs.push_back(other.typedLike(*this));
  return {*builder_, addOnnx(*builder_, type, inputs, std::move(attributes))};
}

Expr Expr::reduce(const std::string& type, const Ints& axes, bool keepsAxes) const {
  return apply(type, {list(axes)}, {{"keepdims", int64_t{keepsAxes}}});
}

Expr Expr::sizes() const { return type().hasStaticShape() ? list(type().shape) : apply("Shape"); }

Expr Expr::size(int64_t axis) const {
  const Result<int64_t> known = normalizeAxis(axis, type().rank());
  if (known && type().shape[*known] != kFreeDim) return list({type().shape[*known]});
  return apply("Shape").gather(list({axis}));
}

Expr Expr::range() const { return number(0).apply("Range", {reshape(Shape()), 1}); }

Expr Expr::reshape(const Shape& shape) const {
  if (std::ranges::count(shape, 0) > 0) return apply("Reshape", {list(shape)});
  return {*builder_, addReshape(*builder_, id_, shape)};
}

Expr Expr::reshape(const Expr& sizes) const {
  return apply("Reshape", {sizes}, {{"allowzero", int64_t{1}}});
}

Expr Expr::reshapeLike(const Expr& other) const {
  if (other.type().hasStaticShape())
    return {*builder_, addReshape(*builder_, id_, Shape(other.type().shape))};
  const Expr result = reshape(other.sizes());
  builder_->setShape(result, other.type());
  return result;
}

Expr Expr::slice(int64_t axis, int64_t start, int64_t end, int64_t step) const {
  return apply("Slice", {list({start}), list({end}), list({axis}), list({step})});
}

Expr combine(const std::string& type, const Expr& x, const Expr& y) {
  return x.typedLike(y).apply(type, {y});
}

Expr where(const Expr& condition, const Expr& then, const Expr& otherwise) {
  return condition.apply("Where", {then.typedLike(otherwise), otherwise.typedLike(then)});
}

Expr concat(const std::vector<Expr>& parts, int64_t axis) {
  if (parts.size() == 1) return parts[0];
  return parts.at(0).apply("Concat", {parts.begin() + 1, parts.end()}, {{"axis", axis}});
}

Expr fromTheStart(const Expr& indices, const Expr& size) {
  return indices + (indices < 0).to(indices.element()) * size.to(indices.element());
}

}  // namespace lowerdeck
