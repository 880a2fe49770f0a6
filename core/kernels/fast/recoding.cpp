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

// Loads are what it waits for, so it loads the codes a word at a time.
template <int kColumns, class Word>
void lookUpColumns(const uint8_t* tables, const uint8_t* codes, int64_t rows, int64_t stride,
                   uint8_t* results) {
  for (int64_t at = 0; at < rows * stride; at += stride) {
    for (int first = 0; first < kColumns; first += sizeof(Word)) {
      Word word = 0;
      std::memcpy(&word, codes + at + first, sizeof word);
      for (size_t c = first; c < first + sizeof word; ++c, word >>= 8) {
        results[at + c] = (tables + c * kByteCodes)[word & 255];
      }
    }
  }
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

Kernel lookUpByChannel(int64_t pixels, int64_t channels) {
  const auto run = [=](const Buffers& buffers) {
    constexpr int kColumns = 8;
    constexpr int64_t kRows = 64;  // They stay in the cache until all their columns are done.
    const auto* codes = reinterpret_cast<const uint8_t*>(buffers.inputs[0]);
    const auto* tables = reinterpret_cast<const uint8_t*>(buffers.inputs[1]);
    auto* results = reinterpret_cast<uint8_t*>(buffers.output);
    for (int64_t row = 0; row < pixels; row += kRows) {
      for (int64_t c = 0, columns = 0; c < channels; c += columns) {
        columns = c + kColumns <= channels ? kColumns : 1;
        const int64_t at = row * channels + c;
        (columns == 1 ? lookUpColumns<1, uint8_t>
                      : lookUpColumns<kColumns, uint32_t>)(tables + c * kByteCodes, codes + at,
                                                           std::min(kRows, pixels - row), channels,
                                                           results + at);
      }
    }
  };
  return {run, 0, {0, 1}, Overlap::Overwrites};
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
