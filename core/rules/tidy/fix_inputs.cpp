#include <set>

#include <cmath>

#include "core/base/text.h"
#include "core/graph/patch_builder.h"
#include "core/rules/tidy/rules.h"

namespace lowerdeck {
namespace {

Result<size_t> inputIndex(const Graph& graph, const std::string& name) {
  std::vector<std::string> names;
  for (const Port& port : graph.inputs()) {
    if (port.name == name) return names.size();
    names.push_back("'" + port.name + "'");
  }
  return fail("The model has no input '{}'. Its inputs are {}.", name, listText(names));
}

Result<void> checkShapeFits(const std::string& name, const TensorType& type, const Shape& shape) {
  TRY(checkedElementCount(shape).context("Input '{}'", name));
  bool fits = !type.ranked || type.shape.size() == shape.size();
  for (size_t axis = 0; fits && axis < type.shape.size(); ++axis) {
    fits = type.shape[axis] < 0 || type.shape[axis] == shape[axis];
  }
  if (fits) return {};
  return fail("Input '{}' is {}, so it cannot be {}: only free dimensions (?) can be set.", name,
              shapeText(type.shape), shapeText(shape));
}

Result<Tensor> scalarFor(const std::string& name, const TensorType& type, double number) {
  Shape shape = type.shape;
  std::ranges::replace(shape, kFreeDim, 1);
  if (elementCount(shape) != 1 || !isNumeric(type.element)) {
    return fail("Input '{}' is {}; only a single number can be given a value.", name,
                typeText(type));
  }
  const Tensor value = cast(Tensor::scalar(number), type.element);
  if (!isFloat(type.element) && cast(value, ElementType::Float64).data<double>()[0] != number) {
    return fail("Input '{}' is {}, which cannot hold {}.", name, nameOf(type.element), number);
  }
  return value.reshaped(shape);
}

// Applies an edit that the user asked for, so that declining it is an error.
Result<void> applyEdit(Rewriter& rewriter, const RuleInfo& rule, const std::string& input,
                       const std::function<Outcome(const Graph&)>& edit) {
  try {
    Outcome outcome = edit(rewriter.graph());
    rewriter.apply(rule, [&](const Graph&) { return std::move(outcome); });
    return {};
  } catch (const OperandError& error) {
    return fail("Input '{}': {}", input, error.what());
  }
}

struct WantedShape {
  Shape shape;
  bool assumesBatch = false;
};

// The shapes that were asked for, and those that follow from dimensions of the same name.
Result<std::vector<WantedShape>> wantedShapes(const Graph& graph, const PassOptions& options) {
  std::map<std::string, int64_t> named;
  for (const auto& [name, shape] : options.inputShapes) {
    const TensorType& type = graph.type(graph.inputs()[TRY(inputIndex(graph, name))].value);
    TRY(checkShapeFits(name, type, shape));
    for (int64_t axis = 0; axis < type.rank(); ++axis) named[type.dimName(axis)] = shape[axis];
  }
  // A free batch becomes 1 where it is an inner axis too, as in the state of a recurrent layer.
  std::set<std::string> batches;
  for (const Port& port : graph.inputs()) {
    if (graph.type(port.value).rank() > 0) batches.insert(graph.type(port.value).dimName(0));
  }
  batches.erase("");
  named.erase("");
  for (const auto& [name, size] : options.dims) named[name] = size;

  std::vector<WantedShape> shapes;
  std::set<std::string> names;
  for (const Port& port : graph.inputs()) {
    auto& [shape, assumesBatch] = shapes.emplace_back(graph.shape(port.value));
    for (int64_t axis = 0; axis < std::ssize(shape); ++axis) {
      if (shape[axis] != kFreeDim) continue;
      std::string name = graph.type(port.value).dimName(axis);
      if (const std::string place = fmt::format("{}:{}", port.name, axis);
          name.empty() || named.contains(place)) {
        names.insert(std::exchange(name, place));
      }
      names.insert(name);
      const bool isBatch = axis == 0 || batches.contains(name);
      shape[axis] = named.contains(name) ? named[name] : isBatch ? 1 : kFreeDim;
      assumesBatch |= axis == 0 && !named.contains(name);
    }
    if (options.inputShapes.contains(port.name))
      shapes.back() = {options.inputShapes.at(port.name)};
  }
  names.erase("");
  for (const auto& [name, size] : options.dims) {
    if (!names.contains(name))
      return fail("The model has no free dimension '{}'. It has {}.", name,
                  names.empty() ? "none" : listText(std::vector(names.begin(), names.end())));
  }
  return shapes;
}

Result<void> fixShapes(Rewriter& rewriter, const PassOptions& options) {
  const Graph source = rewriter.graph();
  const std::vector<WantedShape> shapes = TRY(wantedShapes(source, options));
  for (size_t index = 0; index < shapes.size(); ++index) {
    const Port& port = source.inputs()[index];
    TensorType type = source.type(port.value);
    type.shape = shapes[index].shape;
    type.ranked = type.ranked || options.inputShapes.contains(port.name);
    const bool assumesBatch = shapes[index].assumesBatch;
    if (type == source.type(port.value) || options.inputValues.contains(port.name)) continue;

    const RuleInfo rule = assumesBatch ? RuleInfo{"assume-batch", "Set free batch to 1", "Batch of"}
                                       : RuleInfo{"fix-input-shape", "Fix input shape", "Shape of"};
    TRY(applyEdit(rewriter, rule, port.name, [&](const Graph& graph) {
      PatchBuilder patch(graph, port);
      patch.refineInput(index, type);
      return patch.finish(Claim::Edit, "Input '{}' is now {}{}.", port.name, shapeText(type.shape),
                          assumesBatch ? ": its batch was free, and defaults to 1" : "");
    }));
  }
  return {};
}

}  // namespace

Result<void> checkInputOptions(const Graph& source, const PassOptions& options) {
  TRY(wantedShapes(source, options));
  for (const auto& [name, number] : options.inputValues) {
    const Port& port = source.inputs()[TRY(inputIndex(source, name))];
    TRY(scalarFor(name, source.type(port.value), number));
  }
  return {};
}

Result<void> fixInputs(Rewriter& rewriter, const PassOptions& options) {
  TRY(fixShapes(rewriter, options));
  for (const auto& entry : options.inputValues) {
    const size_t index = TRY(inputIndex(rewriter.graph(), entry.first));
    const Port port = rewriter.graph().inputs()[index];
    const Tensor value = TRY(scalarFor(port.name, rewriter.graph().type(port.value), entry.second));
    TRY(applyEdit(rewriter, {"fix-input-value", "Fix input value", "Value of"}, port.name,
                  [&](const Graph& graph) {
                    PatchBuilder patch(graph, port);
                    patch.removeInput(index);
                    patch.replace(port.value, patch.constant(value));
                    return patch.finish(Claim::Edit, "Input '{}' is now the constant {}.",
                                        port.name, entry.second);
                  }));
  }
  return {};
}

}  // namespace lowerdeck
