#include <algorithm>

#include "core/base/text.h"
#include "core/tflite/lower/families.h"
#include "core/tflite/lower/indices.h"
#include "core/tflite/lower/moves.h"
#include "core/tflite/lower/term.h"
#include "core/tflite/ops/gather.h"

// Gather, GatherElements, GatherND and Trilu  =>  GATHER, GATHER_ND or SELECT_V2

namespace lowerdeck::lowering {
namespace {

Outcome lowerGather(Lowering& patch) {
  const int64_t axis = TRY(axisOf(patch.graph(), patch.node(), 0));
  const Term indices = TRY(indicesOperand(patch, {axis}));
  const Constant known = patch.value(indices.id()).constant;
  const ValueId picked = known && patch.hasFixedShapes()
                             ? pick(patch, patch.input(), axis, known.load().toInts())
                             : patch.addMover(tfl::Gather{axis}, {patch.input(), indices.id()});
  patch.callIt(fmt::format("Gather of {} along axis {} of {}",
                           isStatic(patch.inputShape(1))
                               ? countText(elementCount(patch.inputShape(1)), "position")
                               : "some positions",
                           axis, shapeText(patch.inputShape())));
  return patch.become(withOutputRank(patch, picked), Claim::Exact,
                      known ? "" : ", which also count negative indices from the end");
}

// Gathers from the flattened data, at index * the axis's stride + the offset of the other axes.
Outcome lowerGatherElements(Lowering& patch) {
  const int64_t axis = TRY(axisOf(patch.graph(), patch.node(), 0));
  const Shape& data = patch.inputShape();
  const Shape& shape = patch.outputShape();
  const Ints strides = stridesOf(data);
  Ints offsets{0};
  for (int64_t along = 0; along < std::ssize(shape); ++along) {
    if (along != axis && shape[along] > data[along]) {
      return refuse("Indices of {} do not fit data of {}.", shapeText(shape), shapeText(data));
    }
    Ints finer;
    for (const int64_t offset : offsets) {
      for (int64_t at = 0; at < (along == axis ? 1 : shape[along]); ++at) {
        finer.push_back(offset + at * strides[along]);
      }
    }
    offsets = std::move(finer);
  }

  const Term indices = convert(TRY(indicesOperand(patch, {axis})), ElementType::Int32);
  const Term others(patch,
                    reshape(patch, patch.int32s(offsets, "offsets"), withSize(shape, axis, 1)));
  const Term positions = scaled(indices, static_cast<double>(strides[axis])) + others;
  const ValueId flat = reshape(patch, patch.input(), {elementCount(data)});
  return patch.become(patch.addMover(tfl::Gather{0}, {flat, positions.id()}), Claim::Exact,
                      fmt::format(" along axis {}", axis));
}

Outcome lowerGatherNd(Lowering& patch) {
  if (const int64_t batchDims = patch.onnx().getInt("batch_dims", 0); batchDims != 0) {
    return decline("Its batch_dims is {}; GATHER_ND has none.", batchDims);
  }
  const Term indices = TRY(indicesOperand(patch, TRY(addressedAxes(patch))));
  return patch.become(patch.addMover(tfl::GatherNd{}, {patch.input(), indices.id()}), Claim::Exact);
}

Outcome lowerTrilu(Lowering& patch) {
  const std::optional<Ints> given =
      patch.node().hasInput(1) ? constantInts(patch.graph(), patch.input(1)) : Ints{0};
  if (!given || given->size() != 1) return decline("Its diagonal is not one constant number.");
  const int64_t diagonal = given->front();
  const bool upper = patch.onnx().getInt("upper", 1) != 0;
  const int64_t columns = patch.inputShape().back();
  Tensor mask(ElementType::Bool, {patch.inputShape().end()[-2], columns});
  const std::span<uint8_t> kept = mask.mutableData<uint8_t>();
  for (int64_t at = 0; at < mask.size(); ++at) {
    const int64_t offset = at % columns - at / columns;
    kept[at] = upper ? offset >= diagonal : offset <= diagonal;
  }
  const Term x = inputTerm(patch);
  const Term zero(patch, patch.scalar(0, x.element()));
  return patch.become(select({patch, patch.constant(mask, "mask")}, x, zero).id(), Claim::Exact,
                      fmt::format(" with a mask that ends at diagonal {}", diagonal));
}

}  // namespace

Family indexingFamily() {
  const std::string int32Indices = "For `micro`, run-time indices are int32.";
  return {{"lower-indexing", "Lower indexing", "Lower"},
          {{"onnx.Gather", lowerGather,
            "GATHER, or STRIDED_SLICE for evenly spaced constant indices", int32Indices},
           {"onnx.GatherElements", lowerGatherElements, "GATHER from the flattened data",
            int32Indices, true},
           {"onnx.GatherND", lowerGatherNd, "GATHER_ND", int32Indices},
           {"onnx.Trilu", lowerTrilu, "SELECT_V2 with a mask", "", true}}};
}

}  // namespace lowerdeck::lowering
