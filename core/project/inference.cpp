#include "core/project/inference.h"

#include <set>

#include "core/backends/backends.h"
#include "core/run/float/float_engine.h"
#include "core/tensor/movement.h"

namespace lowerdeck {
namespace {

Result<Tensor> stackSamples(std::vector<Tensor> parts) {
  const Shape first = parts.front().shape();
  for (Tensor& part : parts) {
    if (part.shape() != first) {
      return fail("it is {} for one sample and {} for another. Run them one at a time.",
                  shapeText(first), shapeText(part.shape()));
    }
    part = part.reshaped(paddedToRank(first, part.rank() + 1));
  }
  return concat(parts, 0);
}

}  // namespace

WantedValues wantedValues(const Graph& model, bool allTensors) {
  WantedValues wanted;
  std::set<std::string> taken;
  std::set<ValueId> listed;
  const auto add = [&](const std::string& name, ValueId id) {
    std::string distinct = name;
    for (int copy = 2; distinct.empty() || !taken.insert(distinct).second; ++copy) {
      distinct = fmt::format("{}#{}", name, copy);
    }
    wanted.names.push_back(distinct);
    wanted.ids.push_back(id);
    listed.insert(id);
  };
  for (const Port& port : model.outputs()) {
    if (!port.variable || allTensors) add(port.name, port.value);
  }
  if (!allTensors) return wanted;
  for (const Port& port : model.inputs()) {
    if (!listed.contains(port.value)) add(port.name, port.value);
  }
  for (const Node* node : model.executionOrder()) {
    for (const ValueId id : node->outputs) {
      if (id == ValueId::None || listed.contains(id)) continue;
      if (isNumeric(model.type(id).element)) add(model.value(id).name, id);
    }
  }
  return wanted;
}

Result<Engine> engineFor(const Graph& model, const ValueIds& wanted,
                         const InferenceOptions& options) {
  return model.info().format == ModelFormat::Onnx
             ? floatEngine(model, wanted)
             : deviceEngine(model, wanted, {options.rounding, options.kernels});
}

Result<std::vector<NamedTensor>> runModel(const Graph& model, const SampleSet& samples,
                                          const InferenceOptions& options, const Task& task) {
  const WantedValues wanted = wantedValues(model, options.allTensors);
  const Engine engine = TRY(engineFor(model, wanted.ids, options));
  std::vector<std::vector<Tensor>> collected(wanted.ids.size());
  TRY(forEachInOrder(task, "Running", samples.size(), [&](int64_t index) -> Result<Merge> {
    const std::vector<Tensor> inputs = TRY(samples.load(index));
    Captured values = TRY(engine.capture(inputs).context("{}", samples.name(index)));
    return Merge([&, values = std::move(values)] {
      for (size_t i = 0; i < collected.size(); ++i)
        collected[i].push_back(values.at(wanted.ids[i]));
    });
  }));
  std::vector<NamedTensor> results;
  for (size_t i = 0; i < collected.size(); ++i) {
    Tensor tensor = collected[i].front();
    if (samples.isStacked()) {
      tensor = TRY(stackSamples(std::move(collected[i])).context("'{}'", wanted.names[i]));
    }
    results.push_back({wanted.names[i], std::move(tensor)});
  }
  return results;
}

}  // namespace lowerdeck
