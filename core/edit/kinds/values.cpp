// The edits of a constant's elements.

#include <algorithm>
#include <cmath>

#include "core/base/text.h"
#include "core/edit/constants.h"
#include "core/edit/kinds/codes.h"
#include "core/edit/kinds/kinds.h"
#include "core/edit/names.h"
#include "core/ops/attributes/numbers.h"
#include "core/samples/arrays/npy.h"
#include "core/tensor/quantize.h"
#include "core/tensor/statistics.h"

namespace lowerdeck::edit {
namespace {

Result<Value> constantNamed(const Graph& graph, const std::string& name) {
  Value value = graph.value(TRY(findNamedTensor(graph, name)));
  value.constant = editableConstant(graph, value.id);
  if (!value.constant) return fail("'{}' is not a constant.", name);
  if (!isNumeric(value.constant.element())) {
    return fail("Values of type {} cannot be edited.", nameOf(value.constant.element()));
  }
  return value;
}

// Stores real numbers in a quantized constant, and widens the scales that do not reach them.
Result<std::string> storeAsCodes(Draft& draft, Value value, const Tensor& reals) {
  if (summarize(reals.data<float>()).notFinite > 0) {
    return fail("'{}' is quantized, and holds only finite numbers.", value.name);
  }
  QuantParams quant = *value.type.quant;
  if (quant.inBlocks() || quant.codes) {
    draft.put(Value{value.id, value.name, {ElementType::Float32, value.type.shape}, reals});
    return std::string(" They are now stored as float32.");
  }
  const std::vector<float> factors = overshootOf(reals, value.type);
  const auto widened = std::ranges::count_if(factors, [](float factor) { return factor > 1; });
  if (widened == 0) {
    value.constant = quantize(reals, value.type.element, quant);
    draft.put(std::move(value));
    return std::string(" They are rounded to its codes.");
  }
  if (sizeOf(value.type.element) > 2 || std::isinf(std::ranges::max(factors))) {
    return fail("The codes of '{}' cannot reach these numbers.", value.name);
  }
  for (size_t i = 0; i < factors.size(); ++i) quant.scales[i] *= factors[i];
  TRY(recode(draft, value.id, quant, [&](const Value& codes) {
    return codes.id == value.id ? reals : realValues(codes.constant.load(), codes.type);
  }));
  return fmt::format(" To reach them, {} had to be widened.", countText(widened, "scale"));
}

// `elements` are of the constant's type, or else float32 for a quantized one.
Result<Patch> store(Draft& draft, Value value, const Tensor& elements, std::string reason) {
  const std::string name = value.name;
  const std::vector<NodeId> readers = readersOf(draft.graph(), value.id);
  const Node* constantNode = draft.before().producer(value.id);
  for (const NodeId reader : readers) draft.put(draft.graph().node(reader));
  if (value.type.quant && elements.shape() != value.type.shape) {
    return fail("'{}' is quantized, so it must stay {}, and cannot be {}.", name,
                shapeText(value.type.shape), shapeText(elements.shape()));
  }
  if (value.type.quant && elements.element() == ElementType::Float32) {
    reason += TRY(storeAsCodes(draft, std::move(value), elements));
  } else {
    value.type = {elements.element(), elements.shape(), value.type.quant};
    if (value.type.quant) value.type.quant->codes.reset();
    value.constant = elements;
    draft.put(std::move(value));
  }
  if (constantNode) draft.remove(constantNode->id);
  return draft.finish(name, readers.empty() ? NodeId::None : readers.front(), std::move(reason));
}

Result<Tensor> convertedTo(const Tensor& array, ElementType element) {
  if (array.element() == element) return array;
  if (!isNumeric(array.element())) return fail("It holds {}.", nameOf(array.element()));
  return tensorOf(numbersOf(array), element, array.shape());
}

}  // namespace

Result<Patch> carryOut(Draft& draft, const SetValues& edit) {
  const Value value = TRY(constantNamed(draft.graph(), edit.tensor));
  const int64_t count = std::ssize(edit.values);
  if (count == 0) return fail("It gives no values.");
  if (edit.start < 0 || edit.start > value.constant.size() - count) {
    return fail("'{}' has {}, so {} cannot start at {}.", edit.tensor,
                countText(value.constant.size(), "element"), countText(count, "value"), edit.start);
  }
  const Tensor old =
      value.type.quant ? realValues(value.constant.load(), value.type) : value.constant.load();
  const Tensor run = TRY(tensorOf(edit.values, old.element(), {count}));
  Tensor elements(old.element(), old.shape());
  std::ranges::copy(old.bytes(), elements.mutableBytes().begin());
  std::ranges::copy(run.bytes(),
                    elements.mutableBytes().begin() + edit.start * sizeOf(old.element()));

  constexpr int64_t kMostListed = 8;
  const std::string place =
      count == old.size() ? "The values"
      : count == 1        ? fmt::format("Element {}", edit.start)
                          : fmt::format("Elements {} to {}", edit.start, edit.start + count - 1);
  return store(draft, value, elements,
               fmt::format("{} of '{}' became {}.", place, edit.tensor,
                           count > kMostListed ? "those of the recipe" : textOf(edit.values)));
}

Result<Patch> carryOut(Draft& draft, const ReplaceConstant& edit) {
  const Value value = TRY(constantNamed(draft.graph(), edit.tensor));
  const Tensor array = TRY(readNpy(edit.file));
  const bool holdsReals = value.type.quant && isFloat(array.element());
  const ElementType element = holdsReals ? ElementType::Float32 : value.constant.element();
  const Tensor elements = TRY(convertedTo(array, element).context("{}", edit.file.string()));
  return store(draft, value, elements,
               fmt::format("'{}' now holds the {} of {} ({} {}).", edit.tensor,
                           value.type.quant && !holdsReals ? "codes" : "values",
                           edit.file.filename().string(), nameOf(array.element()),
                           shapeText(array.shape())));
}

}  // namespace lowerdeck::edit
