#pragma once

#include "core/base/file_contents.h"
#include "core/tensor/constant.h"

namespace lowerdeck {

// The constant's elements as part of a file. They are loaded when that is written.
inline FileContents contentsOf(const Constant& constant) {
  FileContents elements;
  elements.append(constant.byteSize(), [constant] {
    const auto tensor = std::make_shared<const Tensor>(constant.load());
    return SharedBytes{tensor, tensor->bytes()};
  });
  return elements;
}

}  // namespace lowerdeck
