// CONCATENATION(a, b) -> moves -> output  =>  a -> moves -> output.0, b -> moves -> output.1
// The moves are transposes, reshapes and joins along other axes, whose other inputs are split too.

#include "core/rules/fixes/split_output.h"

#include <algorithm>

#include "core/backends/backends.h"
#include "core/base/text.h"
#include "core/ops/onnx/parameters.h"
#include "core/rules/fixes/revision.h"

namespace lowerdeck {
namespace {

// The axis of `to` that a reshape makes of this axis of `from`, if it keeps it whole.
std::optional<int64_t> axisKeptByReshape(const Shape& from, int64_t axis, const Shape& to) {
  for (int64_t kept = 0; kept < std::ssize(to); ++kept) {
    if (to[kept] == from[axis] && stridesOf(to)[kept] == stridesOf(from)[axis]) return kept;
  }
  return std::nullopt;
}

// What becomes of an axis of a mover's input, or with `backwards`, where one of its output's was.
Result<int64_t> axisAcross(const Graph& graph, const Node& mover, int64_t axis, bool backwards) {
  const Shape& input = graph.shape(mover.input(0));
  const Shape& output = graph.shape(mover.output());
  std::optional<int64_t> moved;
  if (mover.is(OpKind::Concat) && mover.traits().axis != axis) moved = axis;
  if (mover.is(OpKind::Reshape)) {
    moved =
        backwards ? axisKeptByReshape(output, axis, input) : axisKeptByReshape(input, axis, output);
  }
  if (mover.is(OpKind::Transpose)) {
    const std::optional<Ints> order = constantInts(graph, mover.input(1));
    if (order) moved = (backwards ? *order : inverseOf(*order))[axis];
  }
  if (!moved) return fail("'{}' does not keep the parts apart.", mover.name);
  return *moved;
}

// The parts of a value along an axis, made of the parts of what it was moved from.
Result<ValueIds> partsOf(const Graph& graph, ValueId id, int64_t axis, const Ints& sizes,
                         Revision& revision) {
  const Node* node = graph.producer(id);
  if (!node || graph.useCount(id) != 1) {
    return fail("'{}' is needed as a whole.", graph.value(id).name);
  }
  revision.remove(node->id);
  if (node->is(OpKind::Concat) && node->traits().axis == axis) {
    const auto sizeOf = [&](ValueId input) { return graph.shape(input)[axis]; };
    if (std::ranges::equal(node->inputs, sizes, {}, sizeOf)) return node->inputs;
    return fail("'{}' joins parts of other sizes.", node->name);
  }
  const int64_t before = TRY(axisAcross(graph, *node, axis, true));
  std::vector<ValueIds> operands(sizes.size(), node->inputs);
  for (size_t i = 0; i < (node->is(OpKind::Concat) ? node->inputs.size() : 1); ++i) {
    const ValueIds pieces = TRY(partsOf(graph, node->input(i), before, sizes, revision));
    for (size_t part = 0; part < sizes.size(); ++part) operands[part][i] = pieces[part];
  }
  ValueIds parts;
  for (ValueIds& inputs : operands) {
    Shape shape = graph.shape(id);
    shape[axis] = sizes[parts.size()];
    if (node->is(OpKind::Reshape)) inputs = {inputs[0], revision.int32s(shape, "shape")};
    parts.push_back(revision.addFor(
        *node, node->is(OpKind::Reshape) ? backendOf(graph).operatorOf(OpKind::Reshape) : node->op,
        inputs));
  }
  return parts;
}

}  // namespace

Outcome splitOutput(const Graph& graph, const Node& join) {
  if (!join.is(OpKind::Concat)) return decline("'{}' is no CONCATENATION.", join.name);
  if (graph.info().format != ModelFormat::Onnx) {
    return decline("A .tflite keeps the outputs that its signatures name.");
  }
  int64_t axis = join.traits().axis;
  Ints sizes;
  for (const ValueId input : join.inputs) sizes.push_back(graph.shape(input)[axis]);
  ValueId whole = join.output();
  while (!graph.isOutput(whole)) {
    const Node* mover = graph.soleUser(whole);
    if (!mover) return decline("'{}' has several readers.", graph.value(whole).name);
    axis = TRY(axisAcross(graph, *mover, axis, false));
    whole = mover->output();
  }

  Revision revision(graph, join);
  const ValueIds parts = TRY(partsOf(graph, whole, axis, sizes, revision));
  std::vector<Port> outputs = graph.outputs();
  auto place = std::ranges::find(outputs, whole, &Port::value);
  const Port old = *place;
  if (old.part) return decline("Output '{}' is a part already.", old.name);
  place = outputs.erase(place);
  std::vector<std::string> names;
  for (const ValueId part : parts) {
    const std::string& name = names.emplace_back(fmt::format("{}.{}", old.name, names.size()));
    if (std::ranges::count(outputs, name, &Port::name) > 0) {
      return decline("There is an output '{}' already.", name);
    }
    if (std::ranges::count(outputs, part, &Port::value) > 0 || graph.isInput(part) ||
        revision.value(part).constant) {
      return decline("'{}' cannot be an output of its own.", revision.value(part).name);
    }
    const OutputPart piece{old.name, old.permutation.empty() ? axis : old.permutation[axis]};
    place = outputs.insert(place, {name, part, old.permutation, {}, piece}) + 1;
  }
  revision.setOutputs(std::move(outputs));
  return revision.finish(
      Claim::Edit,
      fmt::format("Output '{}' is now '{}', of sizes {} along axis {}, each with its own scale.",
                  old.name, listText(names, "', '"), listText(sizes), axis));
}

}  // namespace lowerdeck
