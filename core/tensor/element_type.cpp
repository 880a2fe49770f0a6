#include "core/tensor/element_type.h"

#include <array>
#include <limits>

#include "core/base/result.h"

namespace lowerdeck {
namespace {

enum class Family { Float, Signed, Unsigned, Other };

struct ElementFacts {
  const char* name;
  int bits;  // 0 for a type that is only carried along.
  Family family = Family::Other;
};

// By ONNX's number.
constexpr std::array<ElementFacts, 27> kElementFacts{{
    {"unknown", 0},
    {"float32", 32, Family::Float},
    {"uint8", 8, Family::Unsigned},
    {"int8", 8, Family::Signed},
    {"uint16", 16, Family::Unsigned},
    {"int16", 16, Family::Signed},
    {"int32", 32, Family::Signed},
    {"int64", 64, Family::Signed},
    {"str", 0},
    {"bool", 8},
    {"float16", 16, Family::Float},
    {"float64", 64, Family::Float},
    {"uint32", 32, Family::Unsigned},
    {"uint64", 64, Family::Unsigned},
    {"complex64", 64},
    {"complex128", 128},
    {"bfloat16", 16, Family::Float},
    {"float8_e4m3fn", 8},
    {"float8_e4m3fnuz", 8},
    {"float8_e5m2", 8},
    {"float8_e5m2fnuz", 8},
    {"uint4", 4, Family::Unsigned},
    {"int4", 4, Family::Signed},
    {"float4_e2m1fn", 0},
    {"float8_e8m0fnu", 8},
    {"uint2", 0},
    {"int2", 0},
}};

const ElementFacts& factsOf(ElementType type) {
  const auto index = static_cast<size_t>(type);
  return kElementFacts[index < kElementFacts.size() ? index : 0];
}

}  // namespace

std::string nameOf(ElementType type) { return factsOf(type).name; }

int64_t sizeOf(ElementType type) { return (factsOf(type).bits + 7) / 8; }

bool isFloat(ElementType type) { return factsOf(type).family == Family::Float; }

bool isInteger(ElementType type) {
  return factsOf(type).family == Family::Signed || factsOf(type).family == Family::Unsigned;
}

IntegerRange rangeOf(ElementType integerType) {
  CHECK(isInteger(integerType));
  const ElementFacts& facts = factsOf(integerType);
  const bool isSigned = facts.family == Family::Signed;
  const int valueBits = std::min(isSigned ? facts.bits - 1 : facts.bits, 63);
  const int64_t max = std::numeric_limits<int64_t>::max() >> (63 - valueBits);
  return {isSigned ? -max - 1 : 0, max};
}

}  // namespace lowerdeck
