#include "tests/support/passes.h"

namespace lowerdeck::test {

Timeline convertChecked(const std::string& text, std::string_view pass,
                        const PassOptions& options) {
  SCOPED_TRACE(text);
  Timeline timeline = convertUntil(liftOnnxText(text), pass, options);
  expectSameResults(timeline);
  return timeline;
}

std::vector<std::string> nearMisses(const std::string& text, std::string_view pass) {
  return declinedReasons(convertUntil(liftOnnxText(text), pass));
}

std::string firstRefusal(const std::string& text) {
  const Timeline timeline = convertUntil(liftOnnxText(text), "channels-last");
  for (const PassRecord& pass : timeline.passes()) {
    for (const Declined& declined : pass.declined) {
      if (declined.invalid) return declined.nodeName + ": " + declined.reason;
    }
  }
  return "";
}

std::vector<std::string> stepReasons(const Timeline& timeline, std::string_view rule) {
  std::vector<std::string> reasons;
  for (int64_t index = 0; index < timeline.stepCount(); ++index) {
    const Step& step = timeline.step(index);
    if (step.rule.name == rule) reasons.push_back(step.patch.reason);
  }
  return reasons;
}

std::vector<float> constantInput(const Graph& graph, const std::string& node, size_t index) {
  return graph.constant(nodeNamed(graph, node).input(index)).load().toFloats();
}

}  // namespace lowerdeck::test
