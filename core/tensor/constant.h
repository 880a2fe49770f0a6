#pragma once

#include <functional>
#include <memory>

#include "core/tensor/tensor.h"

namespace lowerdeck {

// Weights, shared and lazy. A constant either holds its tensor (a small one, or a view into a
// mapped file), or knows how to compute it from other constants. Computed tensors live in one
// cache with a byte budget, so a long history does not keep every version of every weight.
class Constant {
 public:
  Constant() = default;     // No constant: tests false.
  Constant(Tensor tensor);  // NOLINT(google-explicit-constructor)

  // `compute` must give the same tensor every time, and may run on any thread.
  static Constant derived(ElementType element, Shape shape, std::function<Tensor()> compute);

  explicit operator bool() const { return state_ != nullptr; }
  ElementType element() const;
  const Shape& shape() const;
  int64_t size() const { return elementCount(shape()); }
  int64_t byteSize() const { return size() * sizeOf(element()); }

  // Keep the returned tensor for as long as you use its data.
  Tensor load() const;

  Constant reshaped(Shape shape) const;
  Constant transposed(const Permutation& permutation) const;
  Constant castTo(ElementType element) const;

  // The same object, not merely equal elements.
  bool operator==(const Constant&) const = default;

  // Returns the budget that was in force.
  static int64_t setCacheBudget(int64_t bytes);

 private:
  struct State;
  std::shared_ptr<const State> state_;
};

}  // namespace lowerdeck
