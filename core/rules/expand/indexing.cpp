#include <algorithm>
#include "core/ops/onnx/parameters.h"
#include "core/rules/expand/expansion.h"

namespace lowerdeck::expansion {
namespace {

bool areFixed(const Call& call) {
  return std::ranges::all_of(call.node.reads(),
                             [&](ValueId id) { return call.graph.type(id).hasStaticShape(); });
}

// The positions along one axis, shaped to broadcast against the tensor.
Expr positionsAlong(const Expr& x, int64_t axis) {
  return x.size(axis).range().along(axis, x.rank());
}

// Where the elements that indices along an axis name lie in the flattened data.
Expr flatPositions(const Expr& data, const Expr& indices, int64_t axis) {
  if (data.rank() != indices.rank()) Call::decline("Its indices have another rank than its data.");
  Expr stride = data.list({1});
  Expr own = fromTheStart(indices.to(ElementType::Int64), data.size(axis));
  Expr others = stride.number(0);
  for (int64_t along = data.rank(); along-- > 0; stride = stride * data.size(along)) {
    (along == axis ? own : others) =
        along == axis ? own * stride : others + positionsAlong(indices, along) * stride;
  }
  return own + others;
}

Exprs gatherElements(const Call& call) {
  if (areFixed(call)) return {};
  return {call[0].reshape(Shape{kFreeDim}).gather(flatPositions(call[0], call[1], call.axis(0)))};
}

Exprs scatterElements(const Call& call) {
  const Expr positions = flatPositions(call[0], call[1], call.axis(0)).reshape({kFreeDim, 1});
  const Expr flat = call[0]
                        .reshape(Shape{kFreeDim})
                        .apply("ScatterND", {positions, call[2].reshape(Shape{kFreeDim})},
                               {{"reduction", call.op.getString("reduction", "none")}});
  return {flat.reshapeLike(call[0])};
}

// Tuples of indices that start with the positions along the first axes.
Expr withLeadingPositions(const Expr& indices, int64_t count) {
  Exprs columns;
  const Expr column = indices.slice(-1, 0, 1);
  for (int64_t axis = 0; axis < count; ++axis)
    columns.push_back(positionsAlong(indices, axis).apply("Expand", {column.sizes()}));
  columns.push_back(indices);
  return concat(columns, -1);
}

Exprs gatherNd(const Call& call) {
  const int64_t batches = call.op.getInt("batch_dims", 0);
  return batches == 0 ? Exprs()
                      : Exprs{call[0].apply("GatherND", {withLeadingPositions(call[1], batches)})};
}

Exprs tensorScatter(const Call& call) {
  const int64_t axis = call.axis(-2);
  const Expr starts = call.has(2) ? call[2] : call[1].list({0});
  Expr positions = starts.along(0, 2) + call[1].size(axis).range();
  if (call.op.getString("mode", "linear") == "circular")
    positions = positions.apply("Mod", {call[0].size(axis)});
  return {writtenAt(call[0], call[1], positions, axis)};
}

Exprs oneHot(const Call& call) {
  const Expr depth = call[1].to(ElementType::Int64).reshape(Shape());
  const int64_t rank = call[0].rank() + 1;
  const int64_t axis = (call.op.getInt("axis", -1) + rank) % rank;
  const Expr indices = fromTheStart(call[0].to(ElementType::Int64), depth).unsqueeze({axis});
  return {
      where(equal(indices, depth.range().along(axis, rank)), call[2].at(0, 1), call[2].at(0, 0))};
}

Exprs hardmax(const Call& call) {
  const int64_t axis = call.axis(-1);
  return {equal(call[0].apply("ArgMax", {}, {{"axis", axis}}), positionsAlong(call[0], axis))
              .to(call[0].element())};
}

Exprs compress(const Call& call) {
  const Expr kept = call[1].apply("NonZero").at(0, 0);
  return {call.op.find<int64_t>("axis") ? call[0].gather(kept, call.axis(0))
                                        : call[0].reshape(Shape{kFreeDim}).gather(kept)};
}

Exprs reverseSequence(const Call& call) {
  const int64_t axis = call.axisOf(0, call.op.getInt("time_axis", 0));
  const Expr times = positionsAlong(call[0], axis);
  const Expr lengths =
      call[1].along(call.axisOf(0, call.op.getInt("batch_axis", 1)), call[0].rank());
  const Expr sources =
      where(times < lengths, lengths - 1 - times, times).apply("Expand", {call[0].sizes()});
  return {call[0].apply("GatherElements", {sources}, {{"axis", axis}})};
}

// How far each place of the last two axes lies above the diagonal.
Expr diagonalsOf(const Expr& x) { return x.size(-1).range() - x.size(-2).range().along(0, 2); }

Exprs eyeLike(const Call& call) {
  const auto element =
      static_cast<ElementType>(call.op.getInt("dtype", static_cast<int64_t>(call[0].element())));
  return {equal(diagonalsOf(call[0]), static_cast<double>(call.op.getInt("k", 0))).to(element)};
}

Exprs trilu(const Call& call) {
  if (areFixed(call) && (!call.has(1) || call.graph.constant(call[1]))) return {};
  const Expr diagonals = diagonalsOf(call[0]);
  const Expr limit = call.has(1) ? call[1].reshape(Shape()) : diagonals.number(0);
  return {
      where(call.op.getInt("upper", 1) != 0 ? limit <= diagonals : diagonals <= limit, call[0], 0)};
}

// Into parts whose sizes are not fixed.
Exprs split(const Call& call) {
  const int64_t axis = call.axis(0);
  const auto isCut = [&](ValueId id) {
    return id != ValueId::None && call.graph.type(id).ranked &&
           call.graph.shape(id).at(axis) != kFreeDim;
  };
  if (isCut(call[0]) && std::ranges::all_of(call.node.outputs, isCut) &&
      (!call.has(1) || call.graph.constant(call[1])))
    return {};
  const auto count = static_cast<double>(call.node.outputs.size());
  Exprs parts;
  Expr start = call[0].list({0});
  for (int64_t i = 0; i < std::ssize(call.node.outputs); ++i) {
    const Expr end = start + (call.has(1) ? call[1].slice(0, i, i + 1)
                                          : (call[0].size(axis) + (count - 1)) / count);
    parts.push_back(call[0].apply("Slice", {start, end, start.list({axis})}));
    start = end;
  }
  return parts;
}

Expr productOfSizes(const Expr& x, int64_t first, int64_t end) {
  Expr product = x.list({1});
  for (int64_t axis = first; axis < end; ++axis) product = product * x.size(axis);
  return product;
}

// Tidy has taken these two where the sizes are fixed.
Exprs flatten(const Call& call) {
  const int64_t rank = call[0].rank();
  const int64_t axis = call.op.getInt("axis", 1) + (call.op.getInt("axis", 1) < 0 ? rank : 0);
  return {call[0].reshape(
      concat({productOfSizes(call[0], 0, axis), productOfSizes(call[0], axis, rank)}))};
}

Exprs size(const Call& call) {
  return {productOfSizes(call[0], 0, call[0].rank()).reshape(Shape())};
}

}  // namespace

Expr writtenAt(const Expr& cache, const Expr& update, const Expr& positions, int64_t axis) {
  if (axis < 1) Call::decline("It cannot write along the batch.");
  Ints added = identityPermutation(axis + 2);
  std::erase_if(added, [&](int64_t other) { return other == 0 || other == axis; });
  Exprs sizes;
  for (int64_t along = 0; along <= axis; ++along) sizes.push_back(update.size(along));
  sizes.push_back(update.list({1}));
  const Expr column = positions.unsqueeze(added).apply("Expand", {concat(sizes)});
  Exprs columns;
  for (int64_t along = 0; along < axis; ++along)
    columns.push_back(sizes[along].range().along(along, axis + 2).apply("Expand", {concat(sizes)}));
  columns.push_back(column);
  return cache.apply("ScatterND", {concat(columns, -1), update});
}

Expansions indexingExpansions() {
  constexpr Claim kExact = Claim::Exact;
  return {{"onnx.Compress", {compress, "", kExact}},
          {"onnx.EyeLike", {eyeLike, "", kExact}},
          {"onnx.Flatten", {flatten, "", kExact}},
          {"onnx.GatherElements", {gatherElements, "", kExact}},
          {"onnx.GatherND", {gatherNd, "", kExact}},
          {"onnx.Hardmax", {hardmax, "", kExact}},
          {"onnx.OneHot", {oneHot, "", kExact}},
          {"onnx.ReverseSequence", {reverseSequence, "", kExact}},
          {"onnx.ScatterElements", {scatterElements}},
          {"onnx.Size", {size, "", kExact}},
          {"onnx.Split", {split, "", kExact}},
          {"onnx.TensorScatter", {tensorScatter, "", kExact}},
          {"onnx.Trilu", {trilu, "", kExact}}};
}

}  // namespace lowerdeck::expansion
