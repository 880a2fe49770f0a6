#pragma once

#include "core/ops/onnx/onnx_op.h"

namespace lowerdeck {

// A value or a number in a formula of ONNX operators. Each function adds nodes to the value's
// builder, and works for free sizes too. A number takes the type of the value that it meets.
class Expr {
 public:
  Expr(Builder& builder, ValueId id) : builder_(&builder), id_(id) {}
  Expr(double number) : number_(number) {}  // NOLINT(google-explicit-constructor)
  operator ValueId() const { return id_; }  // NOLINT(google-explicit-constructor)

  const TensorType& type() const { return builder_->type(id_); }
  ElementType element() const { return type().realElement(); }
  int64_t rank() const;  // It throws if that is not known.

  // Constants of the same builder.
  Expr list(const Ints& numbers) const { return {*builder_, builder_->int64s(numbers)}; }
  Expr constant(const Tensor& tensor) const { return {*builder_, builder_->constant(tensor)}; }
  Expr number(double value) const { return {*builder_, builder_->scalar(value, element())}; }

  // The operator on this value and then the others.
  Expr apply(const std::string& type, const std::vector<Expr>& others = {},
             std::vector<Attribute> attributes = {}) const;
  Expr to(ElementType element) const { return {*builder_, addCast(*builder_, id_, element)}; }
  Expr reduce(const std::string& type, const Ints& axes, bool keepsAxes = false) const;
  Expr clamp(const Expr& low, const Expr& high) const {
    return apply("Max", {low}).apply("Min", {high});
  }

  // Lists of int64, which are constants where the shape allows.
  Expr sizes() const;
  Expr size(int64_t axis) const;
  // From 0 up to this one number.
  Expr range() const;

  Expr reshape(const Shape& shape) const;  // 0 keeps a size, and -1 is the rest.
  Expr reshape(const Expr& sizes) const;
  Expr reshapeLike(const Expr& other) const;
  Expr transpose(const Permutation& order) const {
    return {*builder_, addTranspose(*builder_, id_, order)};
  }
  Expr unsqueeze(const Ints& axes) const {
    return axes.empty() ? *this : apply("Unsqueeze", {list(axes)});
  }
  Expr squeeze(const Ints& axes) const { return apply("Squeeze", {list(axes)}); }
  // A list as the one long axis of a tensor of that rank.
  Expr along(int64_t axis, int64_t rank) const {
    return reshape(withSize(Shape(rank, 1), axis, kFreeDim));
  }
  static constexpr int64_t kEnd = std::numeric_limits<int32_t>::max();
  Expr slice(int64_t axis, int64_t start, int64_t end = kEnd, int64_t step = 1) const;
  Expr gather(const Expr& indices, int64_t axis = 0) const {
    return apply("Gather", {indices}, {{"axis", axis}});
  }
  Expr at(int64_t axis, int64_t index) const {
    return gather(constant(Tensor::scalar(index)), axis);
  }

  friend Expr combine(const std::string& type, const Expr& x, const Expr& y);
  friend Expr where(const Expr& condition, const Expr& then, const Expr& otherwise);

 private:
  Expr typedLike(const Expr& other) const { return builder_ ? *this : other.number(number_); }

  Builder* builder_ = nullptr;  // Null for a number.
  ValueId id_ = ValueId::None;
  double number_ = 0;
};

Expr concat(const std::vector<Expr>& parts, int64_t axis = 0);
// Counts a negative index from the end of an axis of that size.
Expr fromTheStart(const Expr& indices, const Expr& size);

inline Expr operator+(const Expr& x, const Expr& y) { return combine("Add", x, y); }
inline Expr operator-(const Expr& x, const Expr& y) { return combine("Sub", x, y); }
inline Expr operator*(const Expr& x, const Expr& y) { return combine("Mul", x, y); }
inline Expr operator/(const Expr& x, const Expr& y) { return combine("Div", x, y); }
inline Expr operator<(const Expr& x, const Expr& y) { return combine("Less", x, y); }
inline Expr operator<=(const Expr& x, const Expr& y) { return combine("LessOrEqual", x, y); }
inline Expr operator&(const Expr& x, const Expr& y) { return combine("And", x, y); }
inline Expr equal(const Expr& x, const Expr& y) { return combine("Equal", x, y); }

}  // namespace lowerdeck
