#include "core/mnn/file/packed_weights.h"

#include <cmath>
#include <cstring>

#include "core/graph/limits.h"
#include "core/tensor/quantize.h"

namespace lowerdeck::mnn {
namespace {

enum PackedForm { kDense = 1, kSparse = 2, kHalves = 3, kRaw = 4 };

// Numbers of any width, most significant bit first.
class BitReader {
 public:
  explicit BitReader(std::span<const uint8_t> bytes) : bytes_(bytes) {}

  // Each list starts on a fresh byte.
  Result<std::vector<uint32_t>> list(int64_t count, int64_t bits) {
    if (bits < 1 || bits > 32 || count > std::ssize(bytes_) * 8 / bits)
      return fail("its packed weights are cut short.");
    std::vector<uint32_t> numbers(count);
    uint64_t window = 0;
    int64_t held = 0;
    size_t used = 0;
    for (uint32_t& number : numbers) {
      for (; held < bits; held += 8) window = window << 8U | bytes_[used++];
      held -= bits;
      number = static_cast<uint32_t>(window >> held & ((uint64_t{1} << bits) - 1));
    }
    bytes_ = bytes_.subspan(used);
    return numbers;
  }
  Result<int64_t> littleEndian(int64_t size) {
    int64_t number = 0;
    for (int shift = 0; const int64_t byte : TRY(list(size, 8)))
      number |= byte << std::exchange(shift, shift + 8);
    return number;
  }

 private:
  std::span<const uint8_t> bytes_;
};

struct Codes {
  std::vector<int8_t> numbers;
  IntegerRange range = rangeOf(ElementType::Int8);
};

// Both forms that have a table of the codes in use. `alpha` fills in the gaps of a sparse one.
Result<Codes> decode(const schema::IDSTQuanT& packed, const std::vector<float>& alpha) {
  BitReader reader(packed.buffer);
  Shape shape(TRY(reader.littleEndian(1)));
  if (shape.empty() || shape.size() > 4)
    return fail("its packed weights have {} axes.", shape.size());
  for (int64_t& size : shape) size = TRY(reader.littleEndian(packed.shapeInt32 ? 4 : 2));
  const int64_t count = TRY(checkedElementCount(shape));
  std::vector<uint32_t> gaps;
  if (packed.type == kSparse) {
    TRY(checkDenseBytes(4 * count));
    const int64_t listed = TRY(reader.littleEndian(4));
    const int64_t gapBits = TRY(reader.littleEndian(1));
    gaps = TRY(reader.list(listed, gapBits));
  }
  const int64_t entries = TRY(reader.littleEndian(1));
  std::vector<int8_t> table;
  for (const uint32_t byte : TRY(reader.list(entries == 0 ? 256 : entries, 8)))
    table.push_back(static_cast<int8_t>(byte));
  std::ranges::sort(table);
  const int width = std::max<int>(1, std::bit_width(table.size() - 1));
  const std::vector<uint32_t> places =
      TRY(reader.list(packed.type == kSparse ? std::ssize(gaps) : count, width));

  Codes codes{std::vector<int8_t>(count)};
  int bits = std::max(width, 2);
  while (table.front() < IntegerRange::ofBits(bits).min ||
         table.back() > IntegerRange::ofBits(bits).max)
    ++bits;
  codes.range = IntegerRange::ofBits(bits);
  for (int64_t row = 0;
       packed.type == kSparse && std::ssize(alpha) == 2 * shape[0] && row < shape[0]; ++row) {
    const float steps =
        alpha[2 * row + 1] > 1e-6F ? std::round(-alpha[2 * row] / alpha[2 * row + 1]) : 0;
    const auto nearZero = static_cast<int8_t>(
        std::fmin(std::fmax(steps - static_cast<float>(1 << (width - 1)), -128), 127));
    std::fill_n(codes.numbers.begin() + row * (count / shape[0]), count / shape[0], nearZero);
    if (nearZero < codes.range.min || nearZero > codes.range.max)
      codes.range = rangeOf(ElementType::Int8);
  }
  int64_t position = 0;
  for (int64_t i = 0; i < std::ssize(places); ++i) {
    position = gaps.empty() ? i : position + gaps[i];
    if (position >= count || places[i] >= table.size())
      return fail("its packed weights are damaged.");
    codes.numbers[position] = table[places[i]];
  }
  return codes;
}

// The block that equal consecutive groups of the elements form; empty if they form none.
Shape blockOf(const Shape& shape, int64_t groups) {
  Shape block = shape;
  for (int64_t& size : block) {
    if (size % groups == 0) {
      size /= groups;
      return block;
    }
    if (groups % size != 0) break;
    groups /= std::exchange(size, 1);
  }
  return {};
}

// Offsets that are whole numbers of steps become zero points.
void preferZeroPoints(QuantParams& quant) {
  constexpr float kSlack = 1e-4F;
  Ints zeroPoints;
  for (size_t i = 0; i < quant.offsets.size(); ++i) {
    const float steps = -quant.offsets[i] / quant.scales[i];
    const float whole = std::round(steps);
    if (!(std::abs(steps - whole) < kSlack) || whole < static_cast<float>(quant.codes->min) ||
        whole > static_cast<float>(quant.codes->max))
      return;
    zeroPoints.push_back(static_cast<int64_t>(whole));
  }
  if (!zeroPoints.empty()) quant.zeroPoints = zeroPoints;
  quant.offsets.clear();
}

Value constantOf(const Tensor& tensor) {
  return {.type = {tensor.element(), tensor.shape()}, .constant = tensor};
}

template <class T>
Tensor halvesOf(const std::vector<T>& raw) {
  Tensor halves(ElementType::Float16, {std::ssize(raw) * int64_t{sizeof(T)} / 2});
  std::ranges::copy(std::as_bytes(std::span(raw)).first(halves.bytes().size()),
                    halves.mutableBytes().begin());
  return halves;
}

Result<Value> withScales(Codes codes, const schema::IDSTQuanT& packed,
                         const std::vector<float>& alpha, const Shape& shape) {
  const bool isUnscaled = packed.type == kRaw && packed.aMin == 0 && packed.quantScale == 0;
  const bool isAsymmetric = packed.readType != 0 || isUnscaled;
  const float factor = isUnscaled ? 1 : packed.quantScale;
  const auto lowest = static_cast<float>(packed.aMin == 0 ? -128 : std::min(packed.aMin, 0));
  const int64_t groups = std::ssize(alpha) / (isAsymmetric ? 2 : 1);
  if (groups == 0 || std::ssize(codes.numbers) % groups != 0)
    return fail("it has {} scales for {} weights.", groups, codes.numbers.size());
  const int64_t size = std::ssize(codes.numbers) / groups;
  QuantParams quant{.zeroPoints = Ints(groups), .codes = codes.range};
  for (int64_t group = 0; group < groups; ++group) {
    const float step =
        quant.scales.emplace_back(factor * alpha[isAsymmetric ? 2 * group + 1 : group]);
    if (isAsymmetric) quant.offsets.push_back(factor * alpha[2 * group] - lowest * step);
    if (step == 0) std::fill_n(codes.numbers.begin() + group * size, size, 0);
  }
  // A group that is flat has no scale of its own.
  const float usual = std::max(std::ranges::max(quant.scales), 1e-6F);
  std::ranges::replace(quant.scales, 0.0F, usual);
  preferZeroPoints(quant);
  Tensor tensor = Tensor::of(shape, codes.numbers);
  if (codes.range.bits() <= 4) tensor = cast(tensor, ElementType::Int4);
  const bool isUsable = std::ranges::all_of(
      quant.scales, [](float scale) { return scale > 0 && std::isfinite(scale); });
  if (groups != shape[0] || !quant.offsets.empty()) quant.block = blockOf(shape, groups);
  if (!isUsable || blockOf(shape, groups).empty()) {
    quant.block = {1, size};
    return constantOf(dequantize(tensor.reshaped({groups, size}), quant).reshaped(shape));
  }
  if (quant.codes == rangeOf(tensor.element())) quant.codes.reset();
  return Value{.type = {tensor.element(), shape, quant}, .constant = tensor};
}

}  // namespace

Result<Shape> weightShapeFor(int64_t count, Shape shape) {
  if (count == 0)
    return fail(
        "it has no weights. MNN's benchmark models are made so; they have only a structure.");
  const auto rest = std::ranges::find(shape, kFreeDim);
  *rest = 1;
  const Result<int64_t> others = checkedElementCount(shape);
  if (!others || *others == 0 || count % *others != 0)
    return fail("its {} weights do not fit its kernel and its channels.", count);
  *rest = count / *others;
  return shape;
}

Result<Value> unpackWeights(const schema::IDSTQuanT& packed, Shape shape) {
  const std::vector<float> alpha =
      packed.scaleStorage == 1 ? halvesOf(packed.alphaFp16).toFloats() : packed.alpha;
  if (!packed.index.empty()) {
    TRY(checkDenseBytes(int64_t{packed.weightSize} * 4));
    std::vector<float> weights(std::max(packed.weightSize, 0));
    for (size_t k = 0; k < packed.index.size(); ++k) {
      if (k >= alpha.size() || static_cast<size_t>(packed.index[k]) >= weights.size())
        return fail("its sparse weights are damaged.");
      weights[packed.index[k]] = alpha[k];
    }
    return constantOf(Tensor::of(TRY(weightShapeFor(std::ssize(weights), shape)), weights));
  }
  if (packed.buffer.empty()) TRY(weightShapeFor(0, shape));
  if (packed.type == kHalves) {
    const Tensor halves = halvesOf(packed.buffer);
    return constantOf(halves.reshaped(TRY(weightShapeFor(halves.size(), shape))));
  }
  if (packed.type < kDense || packed.type > kRaw || packed.has_scaleInt)
    return fail("its weights are packed in a form that is not known, number {}.", packed.type);
  Codes codes = packed.type == kRaw ? Codes{{packed.buffer.begin(), packed.buffer.end()}}
                                    : TRY(decode(packed, alpha));
  shape = TRY(weightShapeFor(std::ssize(codes.numbers), shape));
  return withScales(std::move(codes), packed, alpha, shape);
}

std::unique_ptr<schema::IDSTQuanT> packWeights(const Value& weights) {
  auto packed = std::make_unique<schema::IDSTQuanT>();
  const Tensor tensor = weights.constant.load();
  std::vector<uint8_t>& bytes = packed->buffer;
  if (tensor.element() == ElementType::Float16) {
    packed->type = kHalves;
    bytes.resize(tensor.bytes().size());
    std::memcpy(bytes.data(), tensor.bytes().data(), bytes.size());
    return packed;
  }
  if (!weights.type.quant || sizeOf(tensor.element()) != 1 ||
      tensor.element() == ElementType::UInt8)
    return nullptr;
  const QuantParams& quant = *weights.type.quant;
  const int64_t groups = quant.inBlocks() ? std::ssize(quant.scales) : tensor.shape()[0];
  if (quant.inBlocks() ? quant.block != blockOf(tensor.shape(), groups)
                       : quant.perChannel() && quant.axis != 0)
    return nullptr;
  const int bits = quant.codesIn(tensor.element()).bits();
  const IntegerRange range = IntegerRange::ofBits(bits);
  const bool isAsymmetric = areAsymmetric(weights.type) || !quant.offsets.empty();
  packed->type = kDense;
  packed->quantScale = 1;
  packed->aMaxOrBits = bits;
  packed->aMin = isAsymmetric ? static_cast<int32_t>(range.min) : 0;
  packed->readType = isAsymmetric ? static_cast<int32_t>(groups) : 0;
  for (int64_t group = 0; group < groups; ++group) {
    const int64_t pair = quant.scales.size() > 1 ? group : 0;
    if (isAsymmetric) packed->alpha.push_back(quant.realOf(pair, static_cast<double>(range.min)));
    packed->alpha.push_back(quant.scales[pair]);
  }

  const Shape shape{groups, tensor.size() / groups};
  packed->shapeInt32 = std::ranges::max(shape) > std::numeric_limits<uint16_t>::max();
  bytes.push_back(2);
  for (const int64_t size : shape) {
    for (int shift = 0; shift < (packed->shapeInt32 ? 32 : 16); shift += 8)
      bytes.push_back(static_cast<uint8_t>(size >> shift));
  }
  bytes.push_back(static_cast<uint8_t>(1U << bits));
  for (int64_t code = range.min; code <= range.max; ++code)
    bytes.push_back(static_cast<uint8_t>(code));
  uint32_t window = 0;
  int held = 0;
  for (const int8_t code : tensor.data<int8_t>()) {
    window = window << bits |
             static_cast<uint32_t>(std::clamp<int64_t>(code, range.min, range.max) - range.min);
    for (held += bits; held >= 8; held -= 8)
      bytes.push_back(static_cast<uint8_t>(window >> (held - 8)));
  }
  if (held > 0) bytes.push_back(static_cast<uint8_t>(window << (8 - held)));
  return packed;
}

}  // namespace lowerdeck::mnn
