#include "core/tflite/lower/indices.h"
#include "core/ops/onnx/parameters.h"
#include "core/tflite/lower/moves.h"
#include "core/tflite/lower/sizes.h"

namespace lowerdeck::lowering {

Result<Ints> fromTheStart(Ints indices, const Ints& sizes) {
  for (size_t i = 0; i < indices.size(); ++i) {
    const int64_t size = sizes[i % sizes.size()];
    if (indices[i] < -size || indices[i] >= size) {
      return fail("The index {} is outside an axis of {}.", indices[i], size);
    }
    if (indices[i] < 0) indices[i] += size;
  }
  return indices;
}

Result<Term> indicesOperand(Lowering& patch, const Ints& axes) {
  Ints sizes;
  for (const int64_t axis : axes) sizes.push_back(patch.inputShape()[axis]);
  const std::optional<Ints> known = constantInts(patch.graph(), patch.input(1));
  if (known && (isStatic(sizes) || isStatic(*known))) {
    const ValueId list =
        patch.int32s(isStatic(sizes) ? TRY(fromTheStart(*known, sizes)) : *known, "indices");
    return Term(patch, reshape(patch, list, patch.inputShape(1)));
  }
  const Term indices = inputTerm(patch, 1);
  const Term list = convert(sizesOf(patch, patch.input(), axes), indices.element());
  const Term size(patch, axes.size() == 1 ? reshape(patch, list.id(), {}) : list.id());
  // Unlike a remainder, this leaves an index that is out of range for the runtime to refuse.
  return indices + convert(compute(Builtin::LESS, indices, 0.0), indices.element()) * size;
}

Result<Ints> addressedAxes(const Lowering& patch) {
  const Shape& data = patch.inputShape();
  const Shape& indices = patch.inputShape(1);
  if (indices.empty() || indices.back() < 1 || indices.back() > std::ssize(data))
    return fail("Indices of {} do not fit data of {}.", shapeText(indices), shapeText(data));
  return identityPermutation(indices.back());
}

}  // namespace lowerdeck::lowering
