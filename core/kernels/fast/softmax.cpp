#include "core/kernels/fast/softmax.h"

#include "core/kernels/reference/softmax.h"

namespace lowerdeck::kernels::fast {
namespace {

// Signs do not matter to the bits of an output.
template <class Code, class OutputBits>
Kernel softmaxOfBytes(const reference::Exponentials& exponentials, ElementType outputType,
                      int64_t classes, int64_t count) {
  std::array<int64_t, 256> terms{};
  std::ranges::transform(exponentials, terms.begin(), reference::softmaxTermOf);
  return {[=](const Buffers& buffers) {
    for (int64_t first = 0; first < count; first += classes) {
      const std::span row(reinterpret_cast<const Code*>(buffers.inputs[0]) + first, classes);
      Code smallest = row[0];
      Code largest = row[0];
      for (const Code code : row) {
        smallest = std::min(smallest, code);
        largest = std::max(largest, code);
      }
      uint64_t sum = 0;
      for (const Code code : row) sum += terms[largest - code];
      const reference::SoftmaxShare share(sum, outputType);
      // A long row has each code many times.
      std::array<OutputBits, 256> results;
      const bool tabulates = largest - smallest < classes;
      for (int d = 0; tabulates && d <= largest - smallest; ++d) {
        results[d] = static_cast<OutputBits>(share(exponentials[d]));
      }
      std::ranges::transform(
          row, reinterpret_cast<OutputBits*>(buffers.output) + first, [&](Code code) -> OutputBits {
            return tabulates ? results[largest - code] : share(exponentials[largest - code]);
          });
    }
  }};
}

Kernel softmaxOfInt16(float scale, float beta, Rounding rounding, int64_t classes, int64_t count) {
  constexpr int64_t kCodesAtOnce = 1 << 14;
  const int64_t most = std::min(count, roundedUp(kCodesAtOnce, classes));
  return {[=](const Buffers& buffers) {
            for (int64_t first = 0; first < count; first += most) {
              const int64_t size = std::min(most, count - first);
              const MutableCodes codes(reinterpret_cast<int32_t*>(buffers.scratch), size);
              const MutableCodes results(codes.data() + size, size);
              std::copy_n(reinterpret_cast<const int16_t*>(buffers.inputs[0]) + first, size,
                          codes.begin());
              reference::softmax16(codes, classes, scale, beta, rounding, results);
              std::ranges::transform(results, reinterpret_cast<int16_t*>(buffers.output) + first,
                                     [](int32_t code) { return static_cast<int16_t>(code); });
            }
          },
          2 * most * 4};
}

}  // namespace

Kernel softmax(Coding input, float beta, Rounding rounding, ElementType output, int64_t classes,
               int64_t count) {
  if (input.type == ElementType::Int16) {
    return softmaxOfInt16(input.scale, beta, rounding, classes, count);
  }
  const bool widens = output == ElementType::Int16;
  const auto make =
      input.type == ElementType::UInt8
          ? (widens ? softmaxOfBytes<uint8_t, uint16_t> : softmaxOfBytes<uint8_t, uint8_t>)
          : (widens ? softmaxOfBytes<int8_t, uint16_t> : softmaxOfBytes<int8_t, uint8_t>);
  return make(reference::exponentialsOf(input.scale, beta, rounding), output, classes, count);
}

}  // namespace lowerdeck::kernels::fast
