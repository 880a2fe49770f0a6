#include <algorithm>
#include <cmath>

#include "core/base/text.h"
#include "core/edit/kinds/codes.h"
#include "core/edit/kinds/kinds.h"
#include "core/edit/scale_names.h"
#include "core/tensor/quantize.h"

namespace lowerdeck::edit {
namespace {

Result<void> checkScaleFits(const SetScale& edit, const TensorType& type) {
  if (!edit.scale && !edit.zeroPoint) return fail("It gives neither a scale nor a zero point.");
  if (sizeOf(type.element) > 2) {
    return fail("A bias has the scale of its layer's input times that of the weights. Set those.");
  }
  if (edit.scale && (*edit.scale <= 0 || !std::isnormal(static_cast<float>(*edit.scale)))) {
    return fail("A scale is a float32 above 0; {} is not.", *edit.scale);
  }
  const IntegerRange codes = rangeOf(type.element);
  if (edit.zeroPoint && (*edit.zeroPoint < codes.min || *edit.zeroPoint > codes.max)) {
    return fail("The zero point of {} lies from {} to {}.", nameOf(type.element), codes.min,
                codes.max);
  }
  if (edit.zeroPoint.value_or(0) != 0 && type.element == ElementType::Int16) {
    return fail("The kernels need the zero point of int16 to be 0.");
  }
  if (type.quant->inBlocks())
    return fail("The scales of '{}' have offsets or blocks, and cannot be set.", edit.tensor);
  const int64_t count = std::ssize(type.quant->scales);
  if (edit.channel && count == 1) return fail("'{}' has one scale for all channels.", edit.tensor);
  if (edit.channel && (*edit.channel < 0 || *edit.channel >= count)) {
    return fail("'{}' has channels 0 to {}.", edit.tensor, count - 1);
  }
  return {};
}

Tensor bestKnownReals(const Timeline& timeline, const Value& codes) {
  const Value* floats = codes.derivation && codes.derivation->permutation.empty()
                            ? timeline.findValue(codes.derivation->from)
                            : nullptr;
  const bool isKnown = floats && floats->constant && floats->type.shape == codes.type.shape;
  const Value& best = isKnown ? *floats : codes;
  return realValues(best.constant.load(), best.type);
}

}  // namespace

Result<Patch> carryOut(Draft& draft, const SetScale& edit, const Timeline& timeline) {
  const Graph& graph = draft.before();
  const ValueId id = TRY(findQuantizedTensor(timeline, edit.tensor));
  const TensorType& type = graph.type(id);
  TRY(checkScaleFits(edit, type));

  QuantParams quant = *type.quant;
  for (int64_t channel = 0; channel < std::ssize(quant.scales); ++channel) {
    if (edit.channel.value_or(channel) != channel) continue;
    if (edit.scale) quant.scales[channel] = static_cast<float>(*edit.scale);
    if (edit.zeroPoint) quant.zeroPoints[channel] = *edit.zeroPoint;
  }
  const int64_t others = TRY(recode(
      draft, id, quant, [&](const Value& codes) { return bestKnownReals(timeline, codes); }));

  const int64_t shown = edit.channel.value_or(0);
  std::string reason = fmt::format(
      "{}'{}' now has scale {:.4g} and zero point {}, instead of {:.4g} and {}.",
      edit.channel ? fmt::format("Channel {} of ", shown) : "", edit.tensor, quant.scale(shown),
      quant.zeroPoint(shown), type.quant->scale(shown), type.quant->zeroPoint(shown));
  if (others > 0) reason += fmt::format(" That rescales {}.", countText(others, "other tensor"));
  const Node* producer = graph.producer(id);
  const NodeId reader = graph.users(id).empty() ? NodeId::None : graph.users(id).front();
  return draft.finish(edit.tensor, producer ? producer->id : reader, std::move(reason));
}

}  // namespace lowerdeck::edit
