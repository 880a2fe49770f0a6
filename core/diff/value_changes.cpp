#include "core/diff/value_changes.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "core/base/text.h"
#include "core/tensor/element_gap.h"
#include "core/tensor/quantize.h"

namespace lowerdeck {
namespace {

constexpr int64_t kLongestListShown = 8;
// Of a constant's largest element: what folding in another order does to float32.
constexpr double kFloatRoundingShare = 4e-6;

bool isShortList(const Value& value) {
  return value.constant.size() <= kLongestListShown && isNumeric(value.type.element) &&
         !value.type.quant;
}

std::string storageText(const TensorType& type) {
  if (!type.quant) return nameOf(type.element);
  const QuantParams& quant = *type.quant;
  if (quant.inBlocks()) return nameOf(type.element) + ", " + scalesText(quant);
  return quant.perChannel()
             ? fmt::format("{}, {} scales", nameOf(type.element), quant.scales.size())
             : fmt::format("{}, scale {}, zero point {}", nameOf(type.element), quant.scale(),
                           quant.zeroPoint());
}

// Empty unless both have a scale for each channel.
std::string channelsText(const TensorType& firstType, const TensorType& secondType) {
  const QuantParams first = firstType.quant.value_or(QuantParams());
  const QuantParams second = secondType.quant.value_or(QuantParams());
  if (!first.perChannel() || !second.perChannel() || first.scales.size() != second.scales.size())
    return "";
  Ints channels;
  for (int64_t c = 0; c < std::ssize(first.scales); ++c) {
    if (first.scale(c) != second.scale(c) || first.zeroPoint(c) != second.zeroPoint(c)) {
      channels.push_back(c);
    }
  }
  if (channels.empty()) return fmt::format("scales on axis {} → {}", first.axis, second.axis);
  const int64_t c = channels.front();
  return fmt::format("{} with other scales; in channel {}, scale {} → {}, zero point {} → {}",
                     countText(std::ssize(channels), "channel"), c, first.scale(c), second.scale(c),
                     first.zeroPoint(c), second.zeroPoint(c));
}

Tensor realDoubles(const Value& value) {
  const Tensor stored = value.constant.load();
  return cast(value.type.quant ? dequantize(stored, *value.type.quant) : stored,
              ElementType::Float64);
}

// How far storing a number in a type may have moved it.
class StorageError {
 public:
  explicit StorageError(const TensorType& type) : type_(type) {}

  double at(int64_t element, double number) const {
    if (type_.quant) {
      return 0.501 * type_.quant->scales[type_.quant->pairAt(type_.shape, element)];
    }
    if (type_.element == ElementType::Float16) return std::abs(number) / 2048 + 0x1p-25;
    return type_.element == ElementType::BFloat16 ? std::abs(number) / 256 : 0;
  }

 private:
  const TensorType& type_;
};

struct GapTally {
  void add(int64_t element, double gap) {
    ++count;
    if (gap > largest) at = element;
    largest = std::max(largest, gap);
  }

  int64_t count = 0;
  int64_t at = 0;
  double largest = 0;
};

void compareElements(const Value& first, const Value& second, Change& change) {
  const Tensor firstReal = realDoubles(first);
  const Tensor secondReal = realDoubles(second);
  const std::span<const double> a = firstReal.data<double>();
  const std::span<const double> b = secondReal.data<double>();
  // A small number may be the difference of larger ones, and carry their error. A mask's -1e9 is
  // not among those.
  constexpr double kLargestOrdinary = 100;
  double ordinary = 0;
  for (const double number : a) {
    if (std::isfinite(number)) ordinary = std::max(ordinary, std::abs(number));
  }
  ordinary = std::min(ordinary, kLargestOrdinary);
  const double share = isFloat(first.type.realElement()) ? kFloatRoundingShare : 0;
  const bool sameElement = first.type.element == second.type.element;
  const StorageError firstError(first.type);
  const StorageError secondError(second.type);
  GapTally any;
  GapTally beyondRounding;
  for (int64_t i = 0; i < std::ssize(a); ++i) {
    const double gap = gapBetween(a[i], b[i]);
    if (gap == 0) continue;
    any.add(i, gap);
    const double stored = sameElement ? 0 : firstError.at(i, a[i]) + secondError.at(i, b[i]);
    const double slack = share * std::max(ordinary, std::abs(a[i]));
    if (gap > slack + stored || std::isinf(gap)) beyondRounding.add(i, gap);
  }

  change.isRounding = beyondRounding.count == 0;
  if (any.count == 0) {
    change.detail = "the same values";
    return;
  }
  const GapTally& tally = change.isRounding ? any : beyondRounding;
  const ElementChanges& elements = change.elements.emplace(
      ElementChanges{tally.count, std::ssize(a), indexOfElement(tally.at, first.type.shape),
                     a[tally.at], b[tally.at]});
  if (change.isRounding) {
    change.detail = fmt::format("only rounded, by up to {:.2g}", tally.largest);
  } else if (!isShortList(first) || !isShortList(second) || change.first == change.second) {
    change.detail = fmt::format("{} of {} {}at [{}], {:.7g} → {:.7g}", tally.count,
                                countText(elements.total, "value"),
                                tally.count == 1 ? "differs: " : "differ, most ",
                                listText(elements.index), elements.first, elements.second);
  }
}

}  // namespace

std::string constantSummaryOf(const Value& constant) {
  if (!isShortList(constant)) return typeText(constant.type);
  const Tensor tensor = constant.constant.load();
  const std::string numbers = isFloat(tensor.element())
                                  ? fmt::format("{}", fmt::join(tensor.toFloats(), ", "))
                                  : listText(tensor.toInts());
  return tensor.rank() == 0 ? numbers : "[" + numbers + "]";
}

std::optional<Change> constantChange(const std::string& name, const Value& first,
                                     const Value& second) {
  if (first.type == second.type && sameBytes(first.constant.load(), second.constant.load())) {
    return std::nullopt;
  }
  Change change{Change::Kind::Constant, name, constantSummaryOf(first), constantSummaryOf(second)};
  if (change.first == change.second || isShortList(first) != isShortList(second)) {
    change.first = typeText(first.type);
    change.second = typeText(second.type);
  }
  if (first.constant.size() != second.constant.size()) return change;
  if (!isNumeric(first.type.element) || !isNumeric(second.type.element)) {
    change.detail = "the contents differ";
    return change;
  }
  compareElements(first, second, change);
  if (first.type.shape != second.type.shape) change.isRounding = false;
  if (first.type.element != second.type.element) return change;
  if (const std::optional<Change> scales = storageChange(name, first.type, second.type)) {
    const std::string text =
        scales->detail.empty() ? scales->first + " → " + scales->second : scales->detail;
    change.detail = text + "; " + change.detail;
  }
  return change;
}

std::optional<Change> storageChange(const std::string& name, const TensorType& first,
                                    const TensorType& second) {
  // Only some formats say which codes a tensor may use.
  std::optional<QuantParams> alike = first.quant;
  if (alike && second.quant) alike->codes = second.quant->codes;
  if (first.element == second.element && alike == second.quant) return std::nullopt;
  const bool bothReal = isFloat(first.realElement()) && isFloat(second.realElement());
  const bool sameElement = first.element == second.element;
  return Change{Change::Kind::Type,
                name,
                storageText(first),
                storageText(second),
                sameElement ? channelsText(first, second) : "",
                bothReal && !sameElement};
}

}  // namespace lowerdeck
