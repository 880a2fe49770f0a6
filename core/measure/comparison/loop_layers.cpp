#include "core/measure/comparison/loop_layers.h"
#include "core/backends/backends.h"
#include "core/measure/comparison/comparison_layers.h"
#include "core/run/float/float_engine.h"
#include "core/tensor/movement.h"
#include "core/tensor/statistics.h"

namespace lowerdeck {

Result<std::vector<LayerComparison>> compareInLoop(const ComparedModels& models, const Node& loop,
                                                   const SampleSet& samples, const Task& task) {
  constexpr int64_t kMostSamples = 4;
  constexpr int64_t kMostRounds = 256;
  std::vector<LayerComparison> rows;
  const Node* original = models.floatGraph.findNode(loop.id);
  if (!original || original->bodies.at(0).graph == loop.bodies.at(0).graph) return rows;
  const Graph& exact = *original->bodies[0].graph;
  const Graph& body = *loop.bodies[0].graph;
  std::vector<const Node*> layers = body.executionOrder();
  std::erase_if(layers, [&](const Node* node) {
    return !node->traits().filters || !exact.findValue(node->output());
  });
  const auto engineOf = [&](const Graph& graph) {
    ValueIds values = outputValuesOf(graph);
    for (const Node* layer : layers) std::ranges::copy(layer->reads(), std::back_inserter(values));
    for (const Node* layer : layers) values.push_back(layer->output());
    std::erase_if(values, [&](ValueId id) {
      return !graph.findValue(id) || (graph.constant(id) && !graph.isOutput(id));
    });
    return deviceEngine(graph, values, {models.rounding});
  };
  const std::array engines{TRY(engineOf(exact)), TRY(engineOf(body))};
  const Engine before = TRY(floatEngine(models.floatGraph, original->inputs));

  std::vector<std::array<Difference, 2>> errors(layers.size());  // Local, and accumulated.
  for (const int64_t sample : spreadIndices(samples.size(), kMostSamples)) {
    TRY(task.report("Comparing"));
    std::array<std::vector<Tensor>, 2> carried;
    carried.fill(TRY(before.run(TRY(floatInputs(models, samples, sample)))));
    for (int64_t round = 0; round < kMostRounds && carried[0][0].toInts().at(0) != 0 &&
                            carried[1][0].toInts().at(0) != 0;
         ++round) {
      std::array<Captured, 2> values;
      for (const size_t side : {0, 1}) {
        values[side] = TRY(engines[side].capture(carried[side]));
        const std::vector<Port>& results = (side == 0 ? exact : body).outputs();
        for (size_t i = 0; i < results.size(); ++i)
          carried[side][i] = values[side].at(results[i].value);
      }
      for (size_t i = 0; i < layers.size(); ++i) {
        std::vector<Tensor> inputs;
        for (const ValueId id : layers[i]->inputs)
          inputs.push_back(values[values[0].contains(id) ? 0 : 1][id]);
        const Tensor& expected = values[0].at(layers[i]->output());
        const std::array actual{TRY(engines[1].runNode(layers[i]->id, inputs))[0],
                                values[1].at(layers[i]->output())};
        for (const size_t kind : {0, 1})
          errors[i][kind].merge(
              difference(expected.toFloats(), resized(actual[kind], expected.shape()).toFloats()));
      }
    }
  }
  rows.reserve(layers.size());
  for (size_t i = 0; i < layers.size(); ++i)
    rows.push_back({loop.id,
                    loop.name + "/" + layers[i]->name,
                    body.describe(*layers[i]).title,
                    {},
                    errors[i][0].sqnrDb(),
                    errors[i][1].sqnrDb()});
  return rows;
}

}  // namespace lowerdeck
