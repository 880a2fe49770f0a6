#include "core/kernels/storage.h"

namespace lowerdeck::kernels {
namespace {

// Calls visit() with a zero of the C++ type that stores the codes.
template <class Visit>
auto withCodeType(ElementType type, const Visit& visit) {
  if (type == ElementType::UInt8) return visit(uint8_t{});
  if (type == ElementType::Int16) return visit(int16_t{});
  if (type == ElementType::Int32) return visit(int32_t{});
  return visit(int8_t{});
}

}  // namespace

std::vector<int32_t> widened(const Tensor& codes) {
  return withCodeType(codes.element(), [&]<class Code>(Code) {
    const std::span<const Code> stored = codes.data<Code>();
    return std::vector<int32_t>(stored.begin(), stored.end());
  });
}

Tensor narrowed(Codes codes, ElementType type, const Shape& shape) {
  return withCodeType(type, [&]<class Code>(Code) {
    Tensor tensor(type, shape);
    std::ranges::transform(codes, tensor.mutableData<Code>().begin(),
                           [](int32_t code) { return static_cast<Code>(code); });
    return tensor;
  });
}

std::vector<int16_t> centered(const Tensor& codes, const QuantParams& quant) {
  std::vector<int16_t> result = withCodeType(codes.element(), [&]<class Code>(Code) {
    const std::span<const Code> stored = codes.data<Code>();
    return std::vector<int16_t>(stored.begin(), stored.end());
  });
  const int64_t run = quant.perChannel() ? stridesOf(codes.shape())[quant.axis] : codes.size();
  for (int64_t first = 0; first < std::ssize(result); first += run) {
    const auto zeroPoint =
        static_cast<int16_t>(quant.zeroPoint(first / run % std::ssize(quant.scales)));
    if (zeroPoint == 0) continue;
    for (int16_t& code : std::span(result).subspan(first, run)) code -= zeroPoint;
  }
  return result;
}

}  // namespace lowerdeck::kernels
