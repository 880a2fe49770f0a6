#include <algorithm>
#include "core/base/text.h"
#include "core/graph/patch_builder.h"
#include "core/ops/onnx/expr.h"
#include "core/ops/onnx/parameters.h"
#include "core/rules/expand/recurrent_cell.h"
#include "core/rules/expand/rules.h"

namespace lowerdeck {
namespace {

constexpr int64_t kMostUnrolledSteps = 4096;

struct Recurrence {
  int64_t steps = 0;
  int64_t batch = 0;
  int64_t features = 0;
  int64_t size = 0;
  int64_t directions = 1;
  bool isReversed = false;
  bool isBatchFirst = false;
};

Result<Recurrence> recurrenceOf(const Graph& graph, const Node& node, const OnnxOp& op) {
  const Shape& data = graph.shape(node.input(0));
  const Shape& recurrent = graph.shape(node.input(2));
  const std::string direction = op.getString("direction", "forward");
  if (data.size() != 3 || recurrent.size() != 3) return fail("X and R must have rank 3.");
  if (direction != "forward" && direction != "reverse" && direction != "bidirectional") {
    return fail("direction is '{}'; expected forward, reverse or bidirectional.", direction);
  }
  const bool isBatchFirst = op.getInt("layout", 0) != 0;
  const Recurrence r{
      data[isBatchFirst ? 1 : 0],           data[isBatchFirst ? 0 : 1], data[2],     recurrent[2],
      direction == "bidirectional" ? 2 : 1, direction == "reverse",     isBatchFirst};

  const int64_t width = RecurrentCell::gateCount(op.type) * r.size;
  const Shape state =
      isBatchFirst ? Shape{r.batch, r.directions, r.size} : Shape{r.directions, r.batch, r.size};
  const std::vector<Shape> expected{data,
                                    {r.directions, width, r.features},
                                    {r.directions, width, r.size},
                                    {r.directions, 2 * width},
                                    {r.batch},
                                    state,
                                    state,
                                    {r.directions, 3 * r.size}};
  for (size_t i = 0; i < expected.size(); ++i) {
    if (node.hasInput(i) && !unified(graph.shape(node.input(i)), expected[i])) {
      return fail("'{}' is {}; expected {}.", graph.value(node.input(i)).name,
                  shapeText(graph.shape(node.input(i))), shapeText(expected[i]));
    }
  }
  return r;
}

ValueId joined(PatchBuilder& patch, const ValueIds& parts, int64_t axis) {
  return parts.size() == 1 ? parts[0] : addOnnx(patch, "Concat", parts, {{"axis", axis}});
}

// Null unless it is an RNN, GRU or LSTM.
const OnnxOp* matchRecurrence(const Node& node) {
  const OnnxOp* op = matchOnnx(node);
  const bool isOne = op && (op->type == "RNN" || op->type == "GRU" || op->type == "LSTM");
  return isOne && node.hasInput(0) && node.hasInput(1) && node.hasInput(2) ? op : nullptr;
}

Result<void> checkConstantWeights(const Graph& graph, const Node& node) {
  for (const size_t i : {1, 2, 3, 7}) {
    if (node.hasInput(i) && !graph.constant(node.input(i)))
      return fail("'{}' is not constant.", graph.value(node.input(i)).name);
  }
  return {};
}

// Builds the layer from its time steps, with time as the first axis.
class Stepper {
 public:
  Stepper(const Graph& graph, const Node& node, const Recurrence& recurrence)
      : patch(graph, node), graph_(graph), node_(node), r_(recurrence) {}

  PatchBuilder patch;

  void build(bool loops) {
    const Expr x(patch, inLayout(node_.input(0), {1, 0, 2}));
    const ValueId rows =
        loops ? ValueId(x)
              : addReshape(patch, x, {elementCount({r_.steps, r_.batch}), r_.features});
    std::array<ValueIds, 3> outputs;  // Y, Y_h and Y_c, by direction.
    for (int64_t direction = 0; direction < r_.directions; ++direction) {
      const RecurrentCell cell(patch, node_, direction);
      const Expr projected(patch, cell.project(rows));
      RecurrentCell::State state{initial(5, direction), initial(6, direction)};
      const bool isReversed = r_.isReversed || direction == 1;
      outputs[0].push_back(loops ? loop(cell, projected, isReversed, state)
                                 : unroll(cell, projected, isReversed, state));
      outputs[1].push_back(state.hidden);
      outputs[2].push_back(state.cell);
    }
    if (graph_.useCount(node_.output(0)) > 0)
      patch.replace(node_.output(0), inLayout(joined(patch, outputs[0], 1), {2, 0, 1, 3}));
    for (const size_t i : {1, 2}) {
      if (graph_.useCount(node_.output(i)) == 0) continue;
      const ValueId states =
          addReshape(patch, joined(patch, outputs[i], 0), {r_.directions, r_.batch, r_.size});
      patch.replace(node_.output(i), inLayout(states, {1, 0, 2}));
    }
  }

 private:
  ValueId inLayout(ValueId value, const Permutation& permutation) {
    return r_.isBatchFirst ? addTranspose(patch, value, permutation) : value;
  }

  ValueId initial(size_t input, int64_t direction) {
    if (node_.hasInput(input))
      return addReshape(patch,
                        addSlice(patch, node_.input(input), r_.isBatchFirst ? 1 : 0, direction, 1),
                        {r_.batch, r_.size});
    if (r_.batch != kFreeDim)
      return patch.constant(Tensor(ElementType::Float32, {r_.batch, r_.size}), "zeros");
    const Expr x(patch, node_.input(0));
    return x.number(0).apply("Expand",
                             {concat({x.size(r_.isBatchFirst ? 0 : 1), x.list({r_.size})})});
  }

  // Gives the step's output. Past its length, a row keeps its state and gives zeros.
  ValueId advance(const RecurrentCell& cell, ValueId projected, const Expr& time,
                  RecurrentCell::State& state) {
    const RecurrentCell::State next = cell.advance(projected, state);
    const bool areWhole =
        !node_.hasInput(4) || (isStatic({r_.steps, r_.batch}) &&
                               constantInts(graph_, node_.input(4)) == Ints(r_.batch, r_.steps));
    if (areWhole) return (state = next).hidden;
    const Expr isWithin = time < Expr(patch, node_.input(4)).along(0, 2);
    state.hidden = where(isWithin, {patch, next.hidden}, {patch, state.hidden});
    if (next.cell != ValueId::None)
      state.cell = where(isWithin, {patch, next.cell}, {patch, state.cell});
    return where(isWithin, {patch, next.hidden}, 0);
  }

  // These two give every step's output as [steps, 1, batch, size].
  ValueId unroll(const RecurrentCell& cell, ValueId projected, bool isReversed,
                 RecurrentCell::State& state) {
    ValueIds history(r_.steps);
    for (int64_t i = 0; i < r_.steps; ++i) {
      const int64_t time = isReversed ? r_.steps - 1 - i : i;
      history[time] = advance(cell, addSlice(patch, projected, 0, time * r_.batch, r_.batch),
                              static_cast<double>(time), state);
    }
    return addReshape(patch, joined(patch, history, 0), {r_.steps, 1, r_.batch, r_.size});
  }

  ValueId loop(const RecurrentCell& cell, const Expr& projected, bool isReversed,
               RecurrentCell::State& state) {
    const Expr steps = projected.size(0).reshape(Shape());
    const TensorType type{ElementType::Float32, {r_.batch, r_.size}};
    const bool hasCell = node_.op.typeName() == "LSTM";
    ValueIds inputs{steps, patch.scalar(1, ElementType::Bool), state.hidden};
    if (hasCell) inputs.push_back(state.cell);

    const size_t mark = patch.beginBody();
    ValueIds inner{patch.placeholder("round", {ElementType::Int64}),
                   patch.placeholder("goes_on", {ElementType::Bool}),
                   patch.placeholder("hidden", type)};
    if (hasCell) inner.push_back(patch.placeholder("cell", type));
    const Expr time = isReversed ? steps - 1 - Expr(patch, inner[0]) : Expr(patch, inner[0]);
    state = {inner[2], inner.back()};
    const ValueId output =
        advance(cell, projected.gather(time), time.to(ElementType::Int32), state);
    ValueIds outputs{inner[1], state.hidden};
    Types types(inner.size() - 2, type);
    if (hasCell) outputs.push_back(state.cell);
    const bool givesAll = graph_.useCount(node_.output(0)) > 0;
    if (givesAll) {
      outputs.push_back(output);
      types.push_back({ElementType::Float32, {r_.steps, r_.batch, r_.size}});
    }
    ValueIds captures;
    const Graph body = patch.takeBody(mark, inner, outputs, captures);
    const ValueIds results = patch.addWithBody(OnnxOp{"Loop"}, inputs, body, captures, types);
    state = {results[0], hasCell ? results[1] : ValueId::None};
    if (!givesAll) return ValueId::None;
    const Expr history(patch, results.back());
    return (isReversed ? history.slice(0, -1, -Expr::kEnd, -1) : history).unsqueeze({1});
  }

  const Graph& graph_;
  const Node& node_;
  Recurrence r_;
};

}  // namespace

// RNN, GRU or LSTM of a free or great length  =>  a Loop over its time steps
Outcome recurrenceAsLoop(const Graph& graph, const Node& node, Target target) {
  const OnnxOp* op = matchRecurrence(node);
  if (!op || !target->hasControlFlow || graph.type(node.input(0)).element != ElementType::Float32)
    return noMatch();
  const Result<Recurrence> r = recurrenceOf(graph, node, *op);
  if (!r || (isStatic({r->steps, r->batch}) && r->steps <= kMostUnrolledRuns)) return noMatch();
  TRY(checkConstantWeights(graph, node));
  Stepper stepper(graph, node, *r);
  stepper.build(/*loops=*/true);
  return stepper.patch.finish(Claim::Rounding, "The {} '{}' is now a Loop over its {} time steps.",
                              op->type, node.name,
                              r->steps == kFreeDim ? "free number of" : std::to_string(r->steps));
}

// RNN, GRU or LSTM of a fixed length  =>  dense layers and arithmetic for each time step
// The steps share their weights.
Outcome unrollRecurrence(const Graph& graph, const Node& node) {
  const OnnxOp* op = matchRecurrence(node);
  if (!op) return noMatch();
  for (const ValueId id : node.reads()) {
    if (!graph.type(id).hasStaticShape())
      return decline("The shape of '{}' is not fixed.", graph.value(id).name);
  }
  TRY(checkConstantWeights(graph, node));
  const Result<Recurrence> r = recurrenceOf(graph, node, *op);
  if (!r) return refuse("{}", r.error().message);
  if (r->steps < 1 || r->steps > kMostUnrolledSteps)
    return decline("It has {} time steps; from 1 to {} can be unrolled.", r->steps,
                   kMostUnrolledSteps);
  Stepper stepper(graph, node, *r);
  stepper.build(/*loops=*/false);
  return stepper.patch.finish(
      Claim::Rounding, "The {} '{}' is now dense layers and arithmetic for {}{}.", op->type,
      node.name, countText(r->steps, "time step"), r->directions == 2 ? " in both directions" : "");
}

}  // namespace lowerdeck
