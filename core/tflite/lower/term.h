#pragma once

#include "core/ops/nn/activation.h"
#include "core/tflite/lower/lowering.h"

namespace lowerdeck::lowering {

// A tensor or a number in a formula. Arithmetic on terms adds elementwise operators to the patch,
// and a number takes the type of the tensor that it meets.
class Term {
 public:
  Term(Lowering& patch, ValueId id) : patch_(&patch), id_(id) {}
  Term(double number) : number_(number) {}  // NOLINT(google-explicit-constructor)

  ValueId id() const { return id_; }
  Lowering& patch() const { return *patch_; }
  ElementType element() const { return patch_->type(id_).realElement(); }

  friend Term compute(Builtin builtin, const Term& x, const Term& y, Activation activation);

 private:
  Lowering* patch_ = nullptr;  // Null for a number.
  ValueId id_ = ValueId::None;
  double number_ = 0;
};

inline Term inputTerm(Lowering& patch, size_t index = 0) { return {patch, patch.input(index)}; }

Term compute(Builtin builtin, const Term& x);
Term compute(Builtin builtin, const Term& x, const Term& y,
             Activation activation = Activation::None);
Term select(const Term& condition, const Term& then, const Term& otherwise);
Term convert(const Term& x, ElementType to);

inline Term operator+(const Term& x, const Term& y) { return compute(Builtin::ADD, x, y); }
inline Term operator-(const Term& x, const Term& y) { return compute(Builtin::SUB, x, y); }
inline Term operator*(const Term& x, const Term& y) { return compute(Builtin::MUL, x, y); }
inline Term operator/(const Term& x, const Term& y) { return compute(Builtin::DIV, x, y); }
// Adds nothing for a factor of 1.
Term scaled(const Term& x, double factor);

}  // namespace lowerdeck::lowering
