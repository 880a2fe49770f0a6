#include "core/tensor/nibbles.h"

namespace lowerdeck {

Tensor packInt4(const Tensor& elements) {
  Tensor packed(ElementType::UInt8, {(elements.size() + 1) / 2});
  const std::span<uint8_t> pairs = packed.mutableData<uint8_t>();
  const std::span<const uint8_t> codes = elements.data<uint8_t>();
  for (size_t i = 0; i < codes.size(); ++i) pairs[i / 2] |= (codes[i] & 0xFU) << (i % 2 * 4);
  return packed;
}

Tensor unpackInt4(std::span<const std::byte> packed, const Shape& shape, ElementType element) {
  Tensor elements(element, shape);
  const std::span<int8_t> codes = elements.mutableData<int8_t>();
  for (size_t i = 0; i < codes.size(); ++i) {
    const int half = std::to_integer<int>(packed[i / 2] >> (i % 2 * 4)) & 0xF;
    codes[i] = static_cast<int8_t>(element == ElementType::Int4 && half > 7 ? half - 16 : half);
  }
  return elements;
}

}  // namespace lowerdeck
