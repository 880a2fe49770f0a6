#include "core/tflite/ops/spelled.h"
#include <cmath>
#include <limits>
#include <map>
#include "core/graph/builder.h"

namespace lowerdeck::tfl {
namespace {

using Exprs = std::vector<Expr>;

struct Spelling {
  std::vector<std::string> inputNames;  // Empty for any number of inputs.
  Exprs (*outputs)(Builder&, const Exprs&);
  OpCategory category = OpCategory::Other;
};

Expr filled(Builder& builder, ValueId sizes, const Expr& number) {
  const Expr result = number.reshape(Shape()).apply("Expand", {listOf(builder, sizes)});
  const Result<Ints> shape = sizesIn(builder.value(sizes));
  if (!shape) throw OperandError(shape.error().message);
  builder.setShape(result, {.shape = *shape});
  return result;
}

// Each row of the data goes into the row that its id names. A negative id drops it.
Expr spellSegments(Builder& builder, const Exprs& x, const std::string& reduction) {
  const Shape data = x[0].type().shape;
  if (x[1].rank() > x[0].rank()) throw OperandError("Its ids have more axes than its data.");
  const Expr count = listOf(builder, x[2]);
  Exprs rest;
  for (int64_t axis = x[1].rank(); axis < x[0].rank(); ++axis) rest.push_back(x[0].size(axis));
  const auto rowsOf = [&](const Expr& first) {
    Exprs sizes = rest;
    sizes.insert(sizes.begin(), first);
    return concat(sizes);
  };
  const bool isReal = isFloat(x[0].element());
  const double highest =
      isReal ? double{std::numeric_limits<float>::max()} : std::numeric_limits<int32_t>::max();
  const double start = reduction == "add"   ? 0
                       : reduction == "mul" ? 1
                       : reduction == "min" ? highest
                                            : -highest - (isReal ? 0 : 1);
  const Expr ids = x[1].to(ElementType::Int64);
  const Expr rows = x[0].number(start)
                        .apply("Expand", {rowsOf(count + 1)})
                        .apply("ScatterND", {ids.apply("Max", {-1}).unsqueeze({-1}), x[0]},
                               {{"reduction", reduction}})
                        .slice(0, 0, -1);
  Shape shape = sizesIn(builder.value(x[2])).value_or(Shape{kFreeDim});
  shape.insert(shape.end(), data.begin() + x[1].rank(), data.end());
  builder.setShape(rows, {.shape = shape});
  return rows;
}

// It gives the indices of the boxes that it keeps, padded with zeros, and their count. A box that
// overlaps by exactly the threshold is dropped, where ONNX keeps it.
Exprs spellSuppression(Builder& builder, const Exprs& x) {
  const Constant overlap = builder.value(x[3]).constant;
  const Expr threshold =
      overlap && overlap.size() == 1
          ? x[3].number(std::clamp(justBelow(overlap.load().toFloats()[0]), 0.0F, 1.0F))
          : (x[3] * justBelow(1)).clamp(0, 1);
  const Expr most = listOf(builder, x[2]);
  const Expr found = x[0].unsqueeze({0}).apply(
      "NonMaxSuppression",
      {x[1].unsqueeze({0, 1}), most, threshold.reshape(Shape{1}), x[4].reshape(Shape{1})});
  builder.setShape(found, {.shape = {kFreeDim, 3}});
  const Expr kept = found.at(1, 2);
  const Expr padded =
      kept.apply("Pad", {concat({kept.list({0}), most - kept.size(0)})}).to(ElementType::Int32);
  builder.setShape(padded, {.shape = sizesIn(builder.value(x[2])).value_or(Shape{kFreeDim})});
  return {padded, kept.size(0).reshape(Shape()).to(ElementType::Int32)};
}

Exprs spellBroadcastArgs(Builder&, const Exprs& x) {
  const int64_t rank = std::max(x[0].type().sizeOrZero(), x[1].type().sizeOrZero());
  const auto padded = [&](const Expr& sizes) {
    return concat(
        {sizes.list(Ints(rank - sizes.type().sizeOrZero(), 1)).to(sizes.element()), sizes});
  };
  return {where(equal(padded(x[0]), 1), padded(x[1]), padded(x[0]))};
}

// A list of conditions chooses whole rows.
Exprs spellRowSelect(Builder&, const Exprs& x) {
  return {
      where(x[0].rank() == 1 && x[1].rank() > 1 ? x[0].along(0, x[1].rank()) : x[0], x[1], x[2])};
}

Exprs spellReverse(Builder& builder, const Exprs& x) {
  const Result<Ints> axes = intsOf(builder.value(x[1]));
  if (!axes) throw OperandError(axes.error().message);
  Expr result = x[0];
  for (const int64_t axis : *axes) result = result.slice(axis, -1, -Expr::kEnd, -1);
  return {result};
}

// The update is moved as little as it takes to fit.
Exprs spellUpdateSlice(Builder& builder, const Exprs& x) {
  const Expr room = x[0].sizes() - x[1].sizes();
  const Expr before = listOf(builder, x[2]).clamp(0, room);
  const Expr pads = concat({before, room - before});
  const Expr isNew = room.number(1).apply("Expand", {x[1].sizes()}).apply("Pad", {pads});
  return {where(0 < isNew, x[1].apply("Pad", {pads}), x[0]).reshapeLike(x[0])};
}

Exprs spellSum(Builder&, const Exprs& x) {
  Expr sum = x[0].apply("Identity");
  for (const Expr& term : std::span(x).subspan(1)) sum = sum + term;
  return {sum};
}

const Spelling& spellingOf(Builtin builtin) {
  using enum Builtin;
  using B = Builder&;
  using X = const Exprs&;
  const std::vector<std::string> segments{"input", "ids", "count"};
  static const std::map<Builtin, Spelling> kSpellings{
      {ADD_N, {{}, spellSum, OpCategory::Arithmetic}},
      {BROADCAST_ARGS, {{"x", "y"}, spellBroadcastArgs}},
      {DYNAMIC_UPDATE_SLICE, {{"input", "update", "begin"}, spellUpdateSlice}},
      {FILL, {{"shape", "value"}, [](B b, X x) { return Exprs{filled(b, x[0], x[1])}; }}},
      {NON_MAX_SUPPRESSION_V4,
       {{"boxes", "scores", "most", "overlap", "lowest score"}, spellSuppression}},
      {RANDOM_STANDARD_NORMAL,
       {{"shape"},
        [](B b, X x) {
          return Exprs{filled(b, x[0], {b, b.scalar(0)}).apply("RandomNormalLike")};
        }}},
      {RANDOM_UNIFORM,
       {{"shape"},
        [](B b, X x) {
          return Exprs{filled(b, x[0], {b, b.scalar(0)}).apply("RandomUniformLike")};
        }}},
      {RANGE,
       {{"start", "limit", "step"},
        [](B, X x) {
          return Exprs{
              x[0].reshape(Shape()).apply("Range", {x[1].reshape(Shape()), x[2].reshape(Shape())})};
        }}},
      {RANK,
       {{"input"},
        [](B b, X x) {
          return Exprs{{b, b.scalar(static_cast<double>(x[0].rank()), ElementType::Int32)}};
        }}},
      {REVERSE_V2, {{"input", "axes"}, spellReverse, OpCategory::Movement}},
      {SELECT, {{"condition", "then", "else"}, spellRowSelect, OpCategory::Arithmetic}},
      {UNSORTED_SEGMENT_MAX,
       {segments, [](B b, X x) { return Exprs{spellSegments(b, x, "max")}; }}},
      {UNSORTED_SEGMENT_MIN,
       {segments, [](B b, X x) { return Exprs{spellSegments(b, x, "min")}; }}},
      {UNSORTED_SEGMENT_PROD,
       {segments, [](B b, X x) { return Exprs{spellSegments(b, x, "mul")}; }}},
      {UNSORTED_SEGMENT_SUM,
       {segments, [](B b, X x) { return Exprs{spellSegments(b, x, "add")}; }}},
      {WHERE,
       {{"condition"},
        [](B b, X x) {
          const Expr places = x[0].to(ElementType::Bool).apply("NonZero");
          b.setShape(places, {.shape = {x[0].rank(), kFreeDim}});
          return Exprs{places.transpose({1, 0})};
        }}},
      {ZEROS_LIKE, {{"input"}, [](B, X x) {
                      return Exprs{
                          x[0].number(0).apply("Expand", {x[0].sizes()}).reshapeLike(x[0])};
                    }}}};
  return kSpellings.at(builtin);
}

}  // namespace

OpDescription Spelled::describe(const Operands&) const {
  return {.category = spellingOf(builtin).category, .inputNames = spellingOf(builtin).inputNames};
}

Result<Types> Spelled::infer(const Operands& operands, int outputCount) const {
  const size_t count = spellingOf(builtin).inputNames.size();
  TRY(checkOperands(operands, count > 0 ? count : std::max<size_t>(operands.size(), 1)));
  return typesBySpelling(*this, operands, outputCount);
}

Result<ValueIds> Spelled::spell(Builder& builder, const ValueIds& inputs, int) const {
  Exprs operands;
  operands.reserve(inputs.size());
  for (const ValueId id : inputs) operands.emplace_back(builder, id);
  const Exprs outputs = spellingOf(builtin).outputs(builder, operands);
  return ValueIds(outputs.begin(), outputs.end());
}

float justBelow(float number) {
  return std::nextafter(number, -std::numeric_limits<float>::infinity());
}

Expr firstRowsOf(const Expr& rows, int64_t count) {
  const Shape shape = withSize(rows.type().shape, 0, count);
  return concat({rows, rows.constant(Tensor(rows.element(), shape))})
      .slice(0, 0, count)
      .reshape(shape);
}

}  // namespace lowerdeck::tfl
