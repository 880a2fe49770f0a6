#include <algorithm>
#include <numeric>

#include "core/base/text.h"
#include "core/tflite/lower/families.h"
#include "core/tflite/lower/moves.h"
#include "core/tflite/lower/term.h"
#include "core/tflite/ops/gather.h"
#include "core/tflite/ops/scatter_nd.h"

// Gather, GatherElements, GatherND, ScatterND and Trilu
//   =>  GATHER, GATHER_ND, SCATTER_ND or SELECT_V2
//
// ONNX counts a negative index from the end; TFLite refuses it.
namespace lowerdeck::lowering {
namespace {

// Constant indices, the i-th of which is into an axis of sizes[i % count].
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

// Input 1 without negative indices. `sizes` has one entry, or one for each index of its last axis.
Result<Term> indicesOperand(Lowering& patch, const Ints& sizes) {
  if (const std::optional<Ints> known = constantInts(patch.graph(), patch.input(1))) {
    const ValueId list = patch.int32s(TRY(fromTheStart(*known, sizes)), "indices");
    return Term(patch, reshape(patch, list, patch.inputShape(1)));
  }
  const Term indices = inputTerm(patch, 1);
  const Tensor list = cast(Tensor::list(sizes), indices.element());
  const Term size(patch, patch.constant(sizes.size() == 1 ? list.reshaped({}) : list, "sizes"));
  // Unlike a remainder, this leaves an index that is out of range for the runtime to refuse.
  return indices + convert(compute(Builtin::LESS, indices, 0.0), indices.element()) * size;
}

Outcome lowerGather(Lowering& patch) {
  const int64_t axis = TRY(axisOf(patch.graph(), patch.node(), 0));
  const Term indices = TRY(indicesOperand(patch, {patch.inputShape()[axis]}));
  const Constant known = patch.value(indices.id()).constant;
  const ValueId picked = known ? pick(patch, patch.input(), axis, known.load().toInts())
                               : patch.addMover(tfl::Gather{axis}, {patch.input(), indices.id()});
  patch.callIt(fmt::format("Gather of {} along axis {} of {}",
                           countText(elementCount(patch.inputShape(1)), "position"), axis,
                           shapeText(patch.inputShape())));
  return patch.become(reshape(patch, picked, patch.outputShape()), Claim::Exact,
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

  const Term indices = convert(TRY(indicesOperand(patch, {data[axis]})), ElementType::Int32);
  const Term others(patch,
                    reshape(patch, patch.int32s(offsets, "offsets"), withSize(shape, axis, 1)));
  const Term positions = scaled(indices, static_cast<double>(strides[axis])) + others;
  const ValueId flat = reshape(patch, patch.input(), {elementCount(data)});
  return patch.become(patch.addMover(tfl::Gather{0}, {flat, positions.id()}), Claim::Exact,
                      fmt::format(" along axis {}", axis));
}

// The sizes of the axes that one tuple of indices addresses.
Result<Ints> addressedSizes(const Lowering& patch) {
  const Shape& data = patch.inputShape();
  const Shape& indices = patch.inputShape(1);
  if (indices.empty() || indices.back() < 1 || indices.back() > std::ssize(data)) {
    return fail("Indices of {} do not fit data of {}.", shapeText(indices), shapeText(data));
  }
  return Ints(data.begin(), data.begin() + indices.back());
}

Outcome lowerGatherNd(Lowering& patch) {
  if (const int64_t batchDims = patch.onnx().getInt("batch_dims", 0); batchDims != 0) {
    return decline("Its batch_dims is {}; GATHER_ND has none.", batchDims);
  }
  const Term indices = TRY(indicesOperand(patch, TRY(addressedSizes(patch))));
  return patch.become(patch.addMover(tfl::GatherNd{}, {patch.input(), indices.id()}), Claim::Exact);
}

// The longest blocks, all of one length and aligned, that `sources` only ever copies whole.
int64_t blockLengthOf(const Ints& sources, int64_t available) {
  int64_t length = std::gcd(std::gcd(std::ssize(sources), available), sources[0]);
  for (int64_t row = 1; row < std::ssize(sources); ++row) {
    if (sources[row] != sources[row - 1] + 1)
      length = std::gcd(length, std::gcd(row, sources[row]));
  }
  return length;
}

// Puts the updates behind the data, and gathers each row from one or the other.
Outcome scatterByGathering(Lowering& patch, const Ints& given) {
  const Ints sizes = TRY(addressedSizes(patch));
  const Ints indices = TRY(fromTheStart(given, sizes));
  const Ints strides = stridesOf(sizes);
  const int64_t rows = elementCount(sizes);
  const int64_t updates = std::ssize(indices) / std::ssize(sizes);
  Ints sources = identityPermutation(rows);
  for (int64_t update = 0; update < updates; ++update) {
    const auto tuple = indices.begin() + update * std::ssize(sizes);
    sources[std::inner_product(strides.begin(), strides.end(), tuple, int64_t{0})] = rows + update;
  }

  const int64_t block = blockLengthOf(sources, updates);
  const int64_t width = elementCount(patch.inputShape()) / rows * block;
  Ints blocks;
  for (int64_t row = 0; row < rows; row += block) blocks.push_back(sources[row] / block);
  const ValueId both = concat(patch,
                              {reshape(patch, patch.input(0), {rows / block, width}),
                               reshape(patch, patch.input(2), {updates / block, width})},
                              0);
  return patch.become(reshape(patch, pick(patch, both, 0, blocks), patch.outputShape()),
                      Claim::Exact,
                      fmt::format(" for its {} at constant places", countText(updates, "update")));
}

bool holdsOnlyZeros(const Value& value) {
  if (!value.constant || value.type.quant) return false;
  const Tensor numbers = cast(value.constant.load(), ElementType::Float32);
  return std::ranges::all_of(numbers.data<float>(), [](float number) { return number == 0; });
}

Term sumIntoZeros(ValueId indices, const Term& updates, const Shape& shape) {
  Lowering& patch = updates.patch();
  return {patch,
          patch.add(tfl::ScatterNd{}, {indices, updates.id(), patch.int32s(shape, "shape")})};
}

// For each row of `indices`, whether a later one is the same. The rows' numbers are compared one
// digit at a time: each row that is still in the race marks the lower digits at its place, and a
// row whose own digit is marked has lost. Comparing all pairs would take quadratic memory.
Term isOverwritten(Lowering& patch, ValueId indices, const Ints& sizes) {
  const int64_t count = patch.shape(indices)[0];
  const int64_t base = std::min<int64_t>(count, 16);
  const Term allDigits(patch, patch.int32s(identityPermutation(base), "digits"));
  Shape table = sizes;
  table.push_back(base);
  int64_t unit = 1;
  while (unit * base < count) unit *= base;

  std::optional<Term> lost;
  for (; unit > 0; unit /= base) {
    Ints numbers = identityPermutation(count);
    for (int64_t& number : numbers) number = number / unit % base;
    const Term digits(patch, reshape(patch, patch.int32s(numbers, "order"), {count, 1}));
    const Term bids =
        lost ? select(*lost, {patch, patch.scalar(0, ElementType::Int32)}, digits) : digits;
    const Term lower = convert(compute(Builtin::LESS, allDigits, bids), ElementType::Int32);
    const ValueId marks = patch.add(tfl::GatherNd{}, {sumIntoZeros(indices, lower, table).id(),
                                                      concat(patch, {indices, digits.id()}, 1)});
    const Term beaten = compute(Builtin::GREATER, {patch, reshape(patch, marks, {count, 1})}, 0.0);
    lost = lost ? compute(Builtin::LOGICAL_OR, *lost, beaten) : beaten;
  }
  return lost.value();
}

// Sums the updates into zeros, and selects the rows that they reach. Arithmetic on the other rows
// would not keep their infinities.
Outcome scatterBySumming(Lowering& patch, bool adds) {
  const Ints sizes = TRY(addressedSizes(patch));
  const Shape shape = patch.inputShape();
  const int64_t count = elementCount(patch.inputShape(1)) / std::ssize(sizes);
  if (count == 0) return patch.become(patch.input(), Claim::Exact, ", as it has no updates");
  const Term tuples = convert(TRY(indicesOperand(patch, sizes)), ElementType::Int32);
  const ValueId indices = reshape(patch, tuples.id(), {count, std::ssize(sizes)});

  Shape rows{count};
  rows.insert(rows.end(), shape.begin() + std::ssize(sizes), shape.end());
  Shape onePerRow(rows.size(), 1);
  onePerRow[0] = count;
  Term updates(patch, reshape(patch, patch.input(2), rows));
  // ONNX forbids repeated indices here, but padded lists have them. The last update counts.
  if (!adds && count > 1) {
    const ValueId dropped = reshape(patch, isOverwritten(patch, indices, sizes).id(), onePerRow);
    updates = select({patch, dropped}, {patch, patch.scalar(0, updates.element())}, updates);
  }

  const Term sums = sumIntoZeros(indices, updates, shape);
  const Claim claim = adds ? Claim::Rounding : Claim::Exact;
  if (holdsOnlyZeros(patch.value(patch.input()))) {
    return patch.become(sums.id(), claim, ", as its data is all zeros");
  }
  Shape maskShape = sizes;
  maskShape.resize(shape.size(), 1);
  const Term ones(patch, reshape(patch, patch.int32s(Ints(count, 1), "ones"), onePerRow));
  const Term reached = compute(Builtin::GREATER, sumIntoZeros(indices, ones, maskShape), 0.0);
  const Term data = inputTerm(patch);
  return patch.become(select(reached, adds ? data + sums : sums, data).id(), claim,
                      fmt::format(" for its {}", countText(count, "update")));
}

Outcome lowerScatterNd(Lowering& patch) {
  const std::string how = patch.onnx().getString("reduction", "none");
  if (how != "none" && how != "add") {
    return decline("Its reduction is '{}'; only 'none' and 'add' can be lowered.", how);
  }
  const std::optional<Ints> given = constantInts(patch.graph(), patch.input(1));
  if (given && how == "none") return scatterByGathering(patch, *given);
  if (!patch.hasFloatKernel(Builtin::SCATTER_ND)) {
    return decline("{}, and {} has no SCATTER_ND.",
                   given ? "Its reduction is 'add'" : "Its indices are only known at run time",
                   patch.target()->title);
  }
  return scatterBySumming(patch, how == "add");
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
  return {
      {"lower-indexing", "Lower indexing", "Lower"},
      {{"onnx.Gather", lowerGather, "GATHER, or STRIDED_SLICE for evenly spaced constant indices",
        int32Indices},
       {"onnx.GatherElements", lowerGatherElements, "GATHER from the flattened data", int32Indices},
       {"onnx.GatherND", lowerGatherNd, "GATHER_ND", "No `batch_dims`. " + int32Indices},
       {"onnx.ScatterND", lowerScatterNd,
        "CONCATENATION and GATHER. With run-time indices or `add`, SCATTER_ND and SELECT_V2",
        "Reduction `none` or `add`. With `none`, the last update of a repeated index counts. For "
        "`micro`, constant indices and no reduction."},
       {"onnx.Trilu", lowerTrilu, "SELECT_V2 with a constant mask", "Constant diagonal."}}};
}

}  // namespace lowerdeck::lowering
