#include "core/run/float_probe.h"

#include <set>

namespace lowerdeck {

Result<FloatProbe> FloatProbe::create(const Graph& graph, const ValueIds& values) {
  FloatProbe probe;
  probe.graph_ = graph;
  for (const ValueId value : std::set(values.begin(), values.end())) {
    if (graph.constant(value)) probe.constants_.push_back(value);
    if (graph.producer(value)) probe.computed_.push_back(value);
  }
  if (probe.computed_.empty()) return probe;
  // Earlier states run as they are written, since it is they that are being looked at.
  probe.engine_ = TRY(isLowered(graph) ? FloatEngine::createFast(graph, probe.computed_)
                                       : FloatEngine::create(graph, probe.computed_));
  return probe;
}

Result<Captured> FloatProbe::run(std::span<const Tensor> inputs) const {
  CHECK(inputs.size() == graph_.inputs().size());
  Captured captured;
  for (size_t i = 0; i < inputs.size(); ++i) captured[graph_.inputs()[i].value] = inputs[i];
  for (const ValueId value : constants_) captured[value] = graph_.constant(value).load();
  if (!engine_) return captured;
  const std::vector<Tensor> outputs = TRY(engine_->run(inputs));
  for (size_t i = 0; i < outputs.size(); ++i) captured[computed_[i]] = outputs[i];
  return captured;
}

}  // namespace lowerdeck
