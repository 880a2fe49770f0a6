#include "core/tensor/real_constant.h"
#include "core/tensor/quantize.h"

namespace lowerdeck {

Constant realConstant(const Constant& stored, const TensorType& type) {
  return Constant::derived(ElementType::Float32, stored.shape(),
                           [stored, type] { return realValues(stored.load(), type); });
}

}  // namespace lowerdeck
