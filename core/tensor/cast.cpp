#include <bit>
#include <cmath>
#include <limits>

#include "core/tensor/tensor.h"

namespace lowerdeck {
namespace {

// Before version 13, GCC's C++ has only Arm's name for it there.
#ifdef __ARM_FP16_FORMAT_IEEE
using Binary16 = __fp16;
#else
using Binary16 = _Float16;
#endif

// The upper half of a float32.
struct BrainFloat {
  uint16_t bits;

  template <class T>
  explicit BrainFloat(T number) {
    const auto wide = std::bit_cast<uint32_t>(static_cast<float>(number));
    const uint32_t toEven = 0x7FFF + ((wide >> 16) & 1);
    bits = std::isnan(static_cast<float>(number)) ? 0x7FC0 : (wide + toEven) >> 16;
  }
  template <class T>
  explicit operator T() const {
    return static_cast<T>(std::bit_cast<float>(uint32_t{bits} << 16));
  }
};

// Calls visit(T*) with the C++ type that stores the elements.
template <class Visit>
void withStorageType(ElementType type, const Visit& visit) {
  const auto as = [&]<class T>(std::type_identity<T>) { visit(static_cast<T*>(nullptr)); };
  using enum ElementType;
  // clang-format off
  switch (type) {
    case Float16: return as(std::type_identity<Binary16>{});
    case BFloat16: return as(std::type_identity<BrainFloat>{});
    case Float32: return as(std::type_identity<float>{});
    case Float64: return as(std::type_identity<double>{});
    case Int4: case Int8: return as(std::type_identity<int8_t>{});
    case Int16: return as(std::type_identity<int16_t>{});
    case Int32: return as(std::type_identity<int32_t>{});
    case Int64: return as(std::type_identity<int64_t>{});
    case Bool: case UInt4: case UInt8: return as(std::type_identity<uint8_t>{});
    case UInt16: return as(std::type_identity<uint16_t>{});
    case UInt32: return as(std::type_identity<uint32_t>{});
    case UInt64: return as(std::type_identity<uint64_t>{});
    default: CHECK(isNumeric(type));
  }
  // clang-format on
}

// C++ leaves out-of-range conversions undefined, so they saturate here.
template <class T>
T truncated(double number) {
  using Wide = std::conditional_t<std::is_same_v<T, uint64_t>, uint64_t, int64_t>;
  if (std::isnan(number)) return 0;
  if (number < 0) return static_cast<T>(static_cast<int64_t>(std::max(number, -0x1p63)));
  constexpr Wide kLargest = std::numeric_limits<Wide>::max();
  return static_cast<T>(number >= static_cast<double>(kLargest) ? kLargest
                                                                : static_cast<Wide>(number));
}

// Converts through `Wide`, a block at a time.
template <class Wide>
void castThrough(const Tensor& from, Tensor& to) {
  constexpr int64_t kBlock = 4096;
  std::vector<Wide> block;
  for (int64_t start = 0; start < from.size(); start += kBlock) {
    block.resize(std::min(kBlock, from.size() - start));
    withStorageType(from.element(), [&]<class T>(T*) {
      const T* source = from.data<T>().data() + start;
      for (size_t i = 0; i < block.size(); ++i) block[i] = static_cast<Wide>(source[i]);
    });
    if (to.element() == ElementType::Bool) {
      for (Wide& number : block) number = number != 0 ? 1 : 0;
    }
    withStorageType(to.element(), [&]<class T>(T*) {
      T* target = to.mutableData<T>().data() + start;
      for (size_t i = 0; i < block.size(); ++i) {
        if constexpr (std::is_integral_v<T> && std::is_floating_point_v<Wide>) {
          target[i] = truncated<T>(block[i]);
        } else {
          target[i] = static_cast<T>(block[i]);
        }
      }
    });
  }
}

}  // namespace

Tensor cast(const Tensor& tensor, ElementType to) {
  if (tensor.element() == to) return tensor;
  Tensor result(to, tensor.shape());
  // An int64_t keeps the bits of every integer, but makes the upper half of uint64 negative.
  if (isFloat(tensor.element()) || (tensor.element() == ElementType::UInt64 && isFloat(to))) {
    castThrough<double>(tensor, result);
  } else {
    castThrough<int64_t>(tensor, result);
  }
  return result;
}

}  // namespace lowerdeck
