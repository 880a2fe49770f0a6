#include "core/kernels/fast/hybrid.h"

#include "core/kernels/fast/convolution.h"
#include "core/kernels/fast/element_loops.h"
#include "core/kernels/fast/filter_bank.h"

namespace lowerdeck::kernels::fast {

Kernel hybridConvolution(const reference::Convolution& convolution, reference::Centered filters,
                         const reference::HybridProduct& product) {
  const ImageSize input = convolution.geometry.input;
  const ImageSize output = convolution.geometry.output;
  if (convolution.kind != reference::FilterKind::Grouped ||
      255 * largestNormOf(filters, output.channels) > std::numeric_limits<int32_t>::max()) {
    return {};
  }
  Kernel sums = productSums(convolution, filters);
  if (!sums) return {};
  const ElementLoops& loops = elementLoops();
  const hwy::AlignedVector<float> zeros(roundedUp(output.channels, loops.lanes));
  HybridPass pass{output.channels, zeros, zeros, product.scalesInTurn, product.floats.bounds};
  std::ranges::copy(product.weightScales, pass.weightScales.begin());
  std::ranges::copy(product.floats.bias, pass.bias.begin());

  const int64_t codesAt = withSlack(4 * input.batch);
  const int64_t restAt = codesAt + withSlack(2 * input.offsetOf(input.batch, 0, 0));
  const int64_t scratchBytes = restAt + sums.scratchBytes;
  return {[=, asymmetric = product.asymmetric, pass = std::move(pass),
           sums = std::move(sums)](const Buffers& buffers) {
            const auto* values = reinterpret_cast<const float*>(buffers.inputs[0]);
            auto* scales = reinterpret_cast<float*>(buffers.scratch);
            std::byte* codes = buffers.scratch + codesAt;
            const int64_t size = input.offsetOf(1, 0, 0);
            for (int64_t n = 0; n < input.batch; ++n) {
              scales[n] = loops.roundImage(values + n * size, size, asymmetric,
                                           reinterpret_cast<int16_t*>(codes) + n * size);
            }
            sums.run({&codes, buffers.output, buffers.scratch + restAt});
            for (int64_t n = 0; n < input.batch; ++n) {
              loops.scaleSums(pass, scales[n], output.height * output.width,
                              buffers.output + 4 * output.offsetOf(n, 0, 0));
            }
          },
          scratchBytes};
}

}  // namespace lowerdeck::kernels::fast
