#pragma once

#include <algorithm>
#include <span>
#include <vector>

#include "core/base/files.h"
#include "core/tensor/element_type.h"
#include "core/tensor/shape.h"

namespace lowerdeck {

// Row-major elements in memory. Copies share them.
class Tensor {
 public:
  Tensor() = default;
  // Zeros. Fill them through mutableData() before sharing the tensor.
  Tensor(ElementType element, Shape shape);
  // Shares `bytes` if they are aligned for the element type, and copies them otherwise.
  Tensor(ElementType element, Shape shape, SharedBytes bytes);

  // Its elements are not set yet. It starts on a cache line, and after its end lie kSlack bytes
  // for loops that run in whole vectors.
  static constexpr int64_t kSlack = 256;
  static Tensor uninitialized(ElementType element, Shape shape);
  bool hasSlack() const { return hasSlack_; }

  template <class T>
  static Tensor of(Shape shape, const std::vector<T>& values) {
    Tensor tensor(kElementTypeOf<T>, std::move(shape));
    CHECK(tensor.size() == std::ssize(values));
    std::copy(values.begin(), values.end(), tensor.mutableData<T>().begin());
    return tensor;
  }
  template <class T>
  static Tensor list(const std::vector<T>& values) {
    return of<T>({std::ssize(values)}, values);
  }
  template <class T>
  static Tensor scalar(T value) {
    return of<T>({}, {value});
  }

  ElementType element() const { return element_; }
  const Shape& shape() const { return shape_; }
  int64_t rank() const { return std::ssize(shape_); }
  int64_t size() const { return elementCount(shape_); }
  std::span<const std::byte> bytes() const { return storage_.bytes; }
  std::span<std::byte> mutableBytes() {
    return {const_cast<std::byte*>(bytes().data()), bytes().size()};
  }

  // T is the element type, or any type of its size: int8_t for Int4, uint8_t for Bool.
  template <class T>
  std::span<const T> data() const {
    CHECK(sizeOf(element_) == sizeof(T));
    return {reinterpret_cast<const T*>(bytes().data()), bytes().size() / sizeof(T)};
  }
  template <class T>
  std::span<T> mutableData() {
    const std::span<const T> elements = data<T>();
    return {const_cast<T*>(elements.data()), elements.size()};
  }

  // The same elements under another shape of the same size.
  Tensor reshaped(Shape shape) const;

  // Converted copies, for any numeric element type.
  Ints toInts() const;
  std::vector<float> toFloats() const;

 private:
  ElementType element_ = ElementType::Unknown;
  bool hasSlack_ = false;
  Shape shape_;
  SharedBytes storage_;
};

// As ONNX's Cast between numeric types: floats round to nearest even, or truncate to integers.
Tensor cast(const Tensor& tensor, ElementType to);

}  // namespace lowerdeck
