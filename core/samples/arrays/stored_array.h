#pragma once

#include <string>

#include "core/base/byte_source.h"
#include "core/tensor/tensor.h"

namespace lowerdeck {

// A row-major array that stays in its file, so that memory does not grow with its length.
struct StoredArray {
  ElementType element = ElementType::Unknown;
  Shape shape;
  ByteSource data;
  bool bigEndian = false;

  // A tensor of the shape `part`, of the elements from `first` on.
  Result<Tensor> read(int64_t first, const Shape& part) const;
  Result<Tensor> read() const { return read(0, shape); }
};

struct NamedArray {
  std::string name;
  StoredArray array;
};

}  // namespace lowerdeck
