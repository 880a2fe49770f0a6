#include "core/kernels/fast/recoding.h"

#include <cstring>
#include <numeric>

#include "core/kernels/fast/element_loops.h"

namespace lowerdeck::kernels::fast {
namespace {

template <class Bits, class Entry>
Kernel lookUpIn(std::vector<Entry> results, int64_t count) {
  if constexpr (sizeof(Entry) == 1) {
    const auto run = [count, results = std::move(results),
                      loop = elementLoops().lookUpBytes](const Buffers& buffers) {
      loop(results.data(), buffers.inputs[0], count, buffers.output);
    };
    return {.run = run, .overlap = Overlap::Overwrites};
  } else {
    return {[count, results = std::move(results)](const Buffers& buffers) {
      const auto* codes = reinterpret_cast<const Bits*>(buffers.inputs[0]);
      std::transform(codes, codes + count, reinterpret_cast<Entry*>(buffers.output),
                     [entries = results.data()](Bits code) { return entries[code]; });
    }};
  }
}

// Signed or not, a code's bits are its index.
template <class Bits>
Kernel lookUpAs(const reference::CodeTable& table, int64_t count) {
  std::vector<Bits> results(table.results.size());
  for (int32_t i = 0; i < std::ssize(results); ++i) {
    results[static_cast<Bits>(table.lowest + i)] = static_cast<Bits>(table.results[i]);
  }
  return lookUpIn<Bits>(std::move(results), count);
}

template <class Entry>
Kernel lookUpBytesAs(const Tensor& table, int64_t count) {
  std::vector<Entry> results(kByteCodes);
  CHECK(table.bytes().size() == sizeof(Entry) * results.size());
  std::ranges::copy(table.bytes(), std::as_writable_bytes(std::span(results)).begin());
  return lookUpIn<uint8_t>(std::move(results), count);
}

}  // namespace

reference::CodeTable tableOf(ElementType input,
                             const std::function<void(Codes, MutableCodes)>& plain) {
  const CodeRange range = codeRangeOf(input);
  std::vector<int32_t> codes(range.high - range.low + 1);
  std::iota(codes.begin(), codes.end(), range.low);
  reference::CodeTable table{range.low, codes};
  plain(codes, table.results);
  return table;
}

Kernel lookUp(const reference::CodeTable& table, int64_t count) {
  return (table.results.size() == kByteCodes ? lookUpAs<uint8_t> : lookUpAs<uint16_t>)(table,
                                                                                       count);
}

Kernel lookUpBytes(const Tensor& table, int64_t count) {
  return (sizeOf(table.element()) == 1 ? lookUpBytesAs<uint8_t> : lookUpBytesAs<uint32_t>)(table,
                                                                                           count);
}

// It takes as many pixels for a row as fill whole vectors.
Kernel lookUpByChannel(int64_t pixels, int64_t channels) {
  const ElementLoops& loops = elementLoops();
  const int64_t vectorBytes = 4 * loops.lanes;
  const int64_t width = std::lcm(channels, vectorBytes);
  const int64_t count = pixels * channels;
  const int64_t tableBytes = width * kByteCodes;
  const int64_t step = width * kSquareSide;
  if (count < 4 * tableBytes) return {};
  const auto run = [=, loop = loops.lookUpByColumn](const Buffers& buffers) {
    for (int64_t column = 0; column < width; ++column) {
      const int64_t within = column % vectorBytes;
      const std::byte* table = buffers.inputs[1] + column % channels * kByteCodes;
      std::byte* to = buffers.scratch + (column - within) * kByteCodes +
                      within % kSquareSide * kSquareSide * vectorBytes + within -
                      within % kSquareSide;
      for (int64_t code = 0; code < kByteCodes; code += kSquareSide, to += vectorBytes) {
        std::memcpy(to, table + code, kSquareSide);
      }
    }
    int64_t done = 0;
    for (; done + step <= count; done += step) {
      loop(buffers.scratch, buffers.inputs[0] + done, width, buffers.output + done);
    }
    for (; done < count; ++done) {
      const auto code = std::to_integer<int64_t>(buffers.inputs[0][done]);
      buffers.output[done] = buffers.inputs[1][done % channels * kByteCodes + code];
    }
  };
  return {run, tableBytes, {0, 1}, Overlap::Overwrites};
}

Kernel requantizer(Coding input, const OutputStage& stage, int64_t count) {
  if (sizeOf(input.type) == 1 && sizeOf(stage.coding.type) == 1) {
    const auto plain = [&](Codes codes, MutableCodes results) {
      reference::requantize(codes, input, stage, results);
    };
    return lookUp(tableOf(input.type, plain), count);
  }
  const ElementLoops& loops = elementLoops();
  const LaneScaling scaling{toMultiplier(double{input.scale} / stage.coding.scale),
                            -input.zeroPoint, reachOf(input)};
  const RequantizePass pass{input.type, rescalingOf(scaling, loops.lanes, rescaleRuleOf(stage)),
                            encodingOf(stage)};
  return {[=, loop = loops.requantize](const Buffers& buffers) {
    loop(pass, buffers.inputs[0], count, buffers.output);
  }};
}

Kernel quantizer(Coding output, int64_t count) {
  return {[=, loop = elementLoops().quantize](const Buffers& buffers) {
    loop(output, buffers.inputs[0], count, buffers.output);
  }};
}

Kernel dequantizer(Coding input, int64_t count) {
  return {[=, loop = elementLoops().dequantize](const Buffers& buffers) {
    loop(input, buffers.inputs[0], count, buffers.output);
  }};
}

}  // namespace lowerdeck::kernels::fast
