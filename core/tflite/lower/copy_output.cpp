#include "core/tflite/lower/copy_output.h"

#include "core/graph/patch_builder.h"
#include "core/tflite/ops/reshape.h"
#include "core/tflite/ops/shape_of.h"

namespace lowerdeck::lowering {
namespace {

// What else the output's tensor is, if anything.
std::string otherRoleOf(const Graph& graph, size_t index) {
  const ValueId id = graph.outputs()[index].value;
  if (graph.constant(id)) return "a constant";
  if (graph.isInput(id))
    return fmt::format("the input '{}'", std::ranges::find(graph.inputs(), id, &Port::value)->name);
  if (const size_t first = std::ranges::min(graph.outputsWith(id)); first < index)
    return fmt::format("the output '{}'", graph.outputs()[first].name);
  return "";
}

}  // namespace

Outcome copyOutput(const Graph& graph, size_t index) {
  const Port& port = graph.outputs()[index];
  const TensorType& type = graph.type(port.value);
  const std::string role = otherRoleOf(graph, index);
  if (role.empty() || !type.ranked) return noMatch();

  PatchBuilder patch(graph, port);
  const ValueId copy =
      patch.addMover(tfl::Reshape{},
                     {port.value, type.hasStaticShape() ? patch.int32s(type.shape, "shape")
                                                        : patch.add(tfl::ShapeOf{}, {port.value})});
  patch.setShape(copy, type);
  patch.setName(copy, port.name);
  patch.setDerivation(copy, {port.value});
  patch.changeOutput(index, copy);
  return patch.finish(Claim::Exact,
                      "The output '{}' is {}, so a RESHAPE copies its {} into a tensor of its own.",
                      port.name, role, typeText(type));
}

}  // namespace lowerdeck::lowering
