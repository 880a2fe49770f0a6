#include <numeric>
#include "core/tflite/lower/families.h"
#include "core/tflite/lower/indices.h"
#include "core/tflite/lower/moves.h"
#include "core/tflite/lower/sizes.h"
#include "core/tflite/ops/operators.h"

namespace lowerdeck::lowering {

// ScatterND  =>  the updates behind the data, and a GATHER or a segment operator over both
namespace {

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
  const Ints sizes(patch.inputShape().begin(),
                   patch.inputShape().begin() + std::ssize(TRY(addressedAxes(patch))));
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

// The data and the updates as one list of rows, and the row of the result that each goes into.
struct ScatteredRows {
  ValueId rows;
  Term targets;
  Term count;  // Of the result's rows.
};

Term productOfSizes(Lowering& patch, ValueId x, int64_t first, int64_t end) {
  const Shape& shape = patch.shape(x);
  if (const int64_t known = elementCount({shape.begin() + first, shape.begin() + end});
      known != kFreeDim)
    return listTerm(patch, {known});
  Term product = sizesOf(patch, x, {first});
  while (++first < end) product = product * sizesOf(patch, x, {first});
  return product;
}

Result<ScatteredRows> scatteredRowsOf(Lowering& patch) {
  const Ints axes = TRY(addressedAxes(patch));
  const int64_t depth = std::ssize(axes);
  const Shape data = patch.inputShape();
  const int64_t updates =
      elementCount({patch.inputShape(1).begin(), patch.inputShape(1).end() - 1});
  const ValueId tuples = reshape(
      patch, convert(TRY(indicesOperand(patch, axes)), ElementType::Int32).id(), {updates, depth});
  Term places(patch, sliceAxis(patch, tuples, 1, 0, 1));
  for (int64_t axis = 1; axis < depth; ++axis) {
    const Term outer = places * sizesOf(patch, patch.input(), {axis});
    places = outer + Term(patch, sliceAxis(patch, tuples, 1, axis, 1));
  }
  const Term count = productOfSizes(patch, patch.input(), 0, depth);
  const int64_t width = elementCount({data.begin() + depth, data.end()});
  const auto asRows = [&](ValueId x, int64_t height) {
    if (width != kFreeDim) return reshape(patch, x, {height, width});
    const ValueId sizes =
        concat(patch,
               {listTerm(patch, {height}).id(),
                productOfSizes(patch, patch.input(), depth, std::ssize(data)).id()},
               0);
    return patch.addMover(tfl::Reshape{}, {x, sizes});
  };
  // CONCATENATION takes no plain uint8.
  const ElementType element = inputTerm(patch).element() == ElementType::UInt8
                                  ? ElementType::Int32
                                  : inputTerm(patch).element();
  const ValueId old = asRows(convert(inputTerm(patch), element).id(),
                             elementCount({data.begin(), data.begin() + depth}));
  const ValueId rows =
      concat(patch, {old, asRows(convert(inputTerm(patch, 2), element).id(), updates)}, 0);
  const ValueId own = positionsBetween(listTerm(patch, {0}), count).id();
  return ScatteredRows{
      rows, {patch, concat(patch, {own, reshape(patch, places.id(), {updates})}, 0)}, count};
}

Outcome scatterBySegments(Lowering& patch, const std::string& how) {
  static const std::map<std::string, Builtin> kReductions{{"add", Builtin::UNSORTED_SEGMENT_SUM},
                                                          {"mul", Builtin::UNSORTED_SEGMENT_PROD},
                                                          {"max", Builtin::UNSORTED_SEGMENT_MAX},
                                                          {"min", Builtin::UNSORTED_SEGMENT_MIN}};
  if (how != "none" && !kReductions.contains(how))
    return refuse("Its reduction is '{}'; expected none, add, mul, max or min.", how);
  const auto [rows, targets, count] = TRY(scatteredRowsOf(patch));
  ValueId result = ValueId::None;
  if (how == "none") {
    // ONNX forbids repeated indices here, but padded lists have them. The last update counts.
    const Term order = positionsBetween(listTerm(patch, {0}), sizesOf(patch, targets.id()));
    result =
        patch.addMover(tfl::Gather{0}, {rows, patch.add(tfl::Spelled{Builtin::UNSORTED_SEGMENT_MAX},
                                                        {order.id(), targets.id(), count.id()})});
  } else if (how == "add" && isInteger(patch.type(rows).realElement())) {
    const ValueId sizes = concat(patch, {count.id(), sizesOf(patch, rows, {1}).id()}, 0);
    result =
        patch.add(tfl::ScatterNd{},
                  {reshape(patch, targets.id(), {patch.shape(targets.id())[0], 1}), rows, sizes});
  } else {
    result = patch.add(tfl::Spelled{kReductions.at(how)}, {rows, targets.id(), count.id()});
  }
  const Shape& shape = patch.inputShape();
  result = convert({patch, result}, inputTerm(patch).element()).id();
  result = isStatic(shape)
               ? reshape(patch, result, shape)
               : patch.addMover(tfl::Reshape{}, {result, sizesOf(patch, patch.input()).id()});
  return patch.become(result, how == "none" ? Claim::Exact : Claim::Rounding);
}

Outcome lowerScatterNd(Lowering& patch) {
  const std::string how = patch.onnx().getString("reduction", "none");
  const std::optional<Ints> given = constantInts(patch.graph(), patch.input(1));
  if (elementCount(patch.inputShape(1)) == 0)
    return patch.become(patch.input(), Claim::Exact, ", as it has no updates");
  if (given && how == "none" && patch.hasFixedShapes()) return scatterByGathering(patch, *given);
  if (!patch.hasFloatKernel(Builtin::UNSORTED_SEGMENT_MAX)) {
    return decline("{}, and {} has no operator for that.",
                   given ? fmt::format("Its reduction is '{}'", how)
                         : "Its indices are only known at run time",
                   patch.target()->title);
  }
  return scatterBySegments(patch, how);
}

}  // namespace

Family scatterFamily() {
  return {{"lower-indexing", "Lower indexing", "Lower"},
          {{"onnx.ScatterND", lowerScatterNd,
            "CONCATENATION and GATHER. With run-time indices or a reduction, also an "
            "UNSORTED_SEGMENT operator",
            "With `none`, the last update of a repeated index counts. Except for `litert`, "
            "constant indices and no reduction."}}};
}

}  // namespace lowerdeck::lowering
