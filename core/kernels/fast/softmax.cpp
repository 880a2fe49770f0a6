#include "core/kernels/fast/softmax.h"

#include "core/kernels/reference/softmax.h"

namespace lowerdeck::kernels::fast {
namespace {

// Signs do not matter to the bits of an output.
template <class Code, class OutputBits>
Kernel onWidenedCodes(int64_t count, std::function<void(Codes, MutableCodes)> plain) {
  return {[count, plain = std::move(plain)](const Buffers& buffers) {
            const MutableCodes codes(reinterpret_cast<int32_t*>(buffers.scratch), count);
            const MutableCodes results(codes.data() + count, count);
            std::copy_n(reinterpret_cast<const Code*>(buffers.inputs[0]), count, codes.begin());
            plain(codes, results);
            std::ranges::transform(results, reinterpret_cast<OutputBits*>(buffers.output),
                                   [](int32_t code) { return static_cast<OutputBits>(code); });
          },
          2 * count * 4};
}

}  // namespace

Kernel softmax(Coding input, float beta, Rounding rounding, ElementType output, int64_t classes,
               int64_t count) {
  if (input.type == ElementType::Int16) {
    return onWidenedCodes<int16_t, uint16_t>(count, [=](Codes codes, MutableCodes results) {
      reference::softmax16(codes, classes, input.scale, beta, rounding, results);
    });
  }
  const reference::Exponentials table = reference::exponentialsOf(input.scale, beta, rounding);
  const bool widens = output == ElementType::Int16;
  const auto make =
      input.type == ElementType::UInt8
          ? (widens ? onWidenedCodes<uint8_t, uint16_t> : onWidenedCodes<uint8_t, uint8_t>)
          : (widens ? onWidenedCodes<int8_t, uint16_t> : onWidenedCodes<int8_t, uint8_t>);
  return make(count, [=](Codes codes, MutableCodes results) {
    reference::softmax(codes, classes, table, output, results);
  });
}

}  // namespace lowerdeck::kernels::fast
