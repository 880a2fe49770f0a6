#include "core/run/checks/region_inputs.h"

#include <random>

#include "core/ops/onnx/onnx_op.h"
#include "core/tensor/movement.h"
#include "core/tensor/quantize.h"

namespace lowerdeck {
namespace {

// A free axis must be longer than this, or ONNX Runtime reflects what lies beyond its data.
int64_t widestReflectionIn(const Graph& region) {
  int64_t widest = 0;
  for (const Node* node : region.nodes()) {
    const OnnxOp* pad = matchOnnx(*node, "Pad");
    if (pad ? pad->getString("mode", "") != "reflect" : node->op.typeName() != "MIRROR_PAD")
      continue;
    Ints pads = pad ? pad->getInts("pads") : Ints();
    if (const Constant given = node->hasInput(1) ? region.constant(node->input(1)) : Constant())
      pads = given.load().toInts();
    for (const int64_t size : pads) widest = std::max(widest, size);
  }
  return std::min<int64_t>(widest, INT32_MAX);
}

}  // namespace

RegionInputs::RegionInputs(Kind kind, const Graph& region, const Captured& captured)
    : kind_(kind),
      divides_(std::ranges::any_of(region.nodes(),
                                   [](const Node* node) {
                                     const std::string name = node->op.name();
                                     return name == "onnx.Div" || name == "onnx.Mod";
                                   })),
      trustsLengths_(std::ranges::any_of(region.nodes(),
                                         [](const Node* node) {
                                           return node->as<OnnxOp>() &&
                                                  !node->as<OnnxOp>()->domain.empty();
                                         })),
      freeSize_(widestReflectionIn(region) + (kind == Kind::Safe ? 1 : 8)),
      captured_(&captured) {}

std::vector<RegionInputs> RegionInputs::candidates(const Graph& region, const Captured& captured) {
  std::vector<RegionInputs> all;
  const RegionInputs sample(Kind::Sample, region, captured);
  if (!captured.empty() && std::ranges::all_of(region.inputs(), [&](const Port& port) {
        return sample.findKnown(region.value(port.value)).has_value();
      })) {
    all.push_back(sample);
  }
  const auto mayNeverEnd = [](const Node* node) {
    return node->is(OpKind::While) || (matchOnnx(node, "Loop") && !node->hasInput(0));
  };
  if (std::ranges::any_of(region.nodes(), mayNeverEnd)) return all;
  all.push_back({Kind::Wide, region, captured});
  all.push_back({Kind::Safe, region, captured});
  return all;
}

Result<Tensor> RegionInputs::get(const Value& value) {
  std::optional<Tensor> tensor = findKnown(value);
  if (!tensor) tensor = TRY(seed(value));
  return given_[value.id] = *tensor;
}

std::string_view RegionInputs::description() const {
  return kind_ == Kind::Sample ? "the first sample" : "seeded inputs";
}

std::optional<Tensor> RegionInputs::findKnown(const Value& value) const {
  const auto find = [&](ValueId id) -> const Tensor* {
    if (given_.contains(id)) return &given_.at(id);
    return kind_ == Kind::Sample && captured_->contains(id) ? &captured_->at(id) : nullptr;
  };
  if (const Tensor* own = find(value.id); own && own->element() == value.type.element) return *own;
  const Tensor* origin = value.derivation ? find(value.derivation->from) : nullptr;
  if (!origin) return std::nullopt;
  const Tensor moved = transpose(*origin, value.derivation->permutation);
  if (value.type.quant && moved.element() == ElementType::Float32) {
    return quantize(moved, value.type.element, *value.type.quant);
  }
  return cast(moved, value.type.element);
}

Result<Tensor> RegionInputs::seed(const Value& value) const {
  constexpr int64_t kMaxSeededElements = int64_t{1} << 27;
  const ElementType element = value.type.element;
  if (!value.type.ranked || !isNumeric(element) ||
      (trustsLengths_ && isInteger(element) && sizeOf(element) >= 4)) {
    return fail("'{}' is {}, so no input can be made up for it.", value.name, typeText(value.type));
  }
  Shape shape = value.type.shape;
  std::ranges::replace(shape, kFreeDim, freeSize_);
  if (TRY(checkedElementCount(shape)) > kMaxSeededElements) {
    return fail("'{}' is too large to check.", value.name);
  }

  // Casting to an integer type truncates, so [0, 4) gives 0 to 3.
  std::pair<float, float> range{0, kind_ == Kind::Safe ? 1 : 4};
  if (isFloat(element)) {
    range = kind_ == Kind::Safe ? std::pair{0.1F, 0.9F} : std::pair{-8.0F, 8.0F};
  } else if (element == ElementType::Bool) {
    range = {0, 2};
  } else if (divides_) {
    range = {1, 4};
  } else if (sizeOf(element) == 1) {
    range = {rangeOf(element).min, rangeOf(element).max};
  }
  std::minstd_rand random(static_cast<uint32_t>(value.id) * 7919 + 12345);
  std::uniform_real_distribution<float> numbers(range.first, range.second);
  Tensor floats(ElementType::Float32, shape);
  for (float& number : floats.mutableData<float>()) number = numbers(random);
  return cast(isFloat(element) ? floats : cast(floats, ElementType::Int32), element);
}

}  // namespace lowerdeck
