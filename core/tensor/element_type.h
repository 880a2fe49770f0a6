#pragma once

#include <bit>
#include <cstdint>
#include <string>

namespace lowerdeck {

// The numbers are ONNX's, so a type that has no name here still survives a round trip.
enum class ElementType : int32_t {
  Unknown = 0,
  Float32 = 1,
  UInt8 = 2,
  Int8 = 3,
  UInt16 = 4,
  Int16 = 5,
  Int32 = 6,
  Int64 = 7,
  String = 8,
  Bool = 9,
  Float16 = 10,
  Float64 = 11,
  UInt32 = 12,
  UInt64 = 13,
  Complex64 = 14,
  Complex128 = 15,
  BFloat16 = 16,
  UInt4 = 21,
  Int4 = 22,
};

// As NumPy spells it: "float32".
std::string nameOf(ElementType type);

// Bytes for each element in memory, where 4-bit integers take a byte each. It is 0 for the types
// that we only carry along, such as strings.
int64_t sizeOf(ElementType type);

bool isFloat(ElementType type);    // 16, 32 or 64 bits
bool isInteger(ElementType type);  // not Bool
inline bool isNumeric(ElementType type) {
  return isFloat(type) || isInteger(type) || type == ElementType::Bool;
}

struct IntegerRange {
  int64_t min = 0;
  int64_t max = 0;

  static IntegerRange ofBits(int64_t bits) {
    return {-(int64_t{1} << (bits - 1)), (int64_t{1} << (bits - 1)) - 1};
  }
  int bits() const {
    return std::bit_width(static_cast<uint64_t>(max) - static_cast<uint64_t>(min));
  }
  bool operator==(const IntegerRange&) const = default;
};
IntegerRange rangeOf(ElementType integerType);

template <class T>
inline constexpr ElementType kElementTypeOf = ElementType::Unknown;
template <>
inline constexpr ElementType kElementTypeOf<float> = ElementType::Float32;
template <>
inline constexpr ElementType kElementTypeOf<double> = ElementType::Float64;
template <>
inline constexpr ElementType kElementTypeOf<int8_t> = ElementType::Int8;
template <>
inline constexpr ElementType kElementTypeOf<uint8_t> = ElementType::UInt8;
template <>
inline constexpr ElementType kElementTypeOf<int16_t> = ElementType::Int16;
template <>
inline constexpr ElementType kElementTypeOf<int32_t> = ElementType::Int32;
template <>
inline constexpr ElementType kElementTypeOf<int64_t> = ElementType::Int64;

}  // namespace lowerdeck
