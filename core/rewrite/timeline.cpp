#include "core/rewrite/timeline.h"

#include <algorithm>

namespace lowerdeck {
namespace {

constexpr int64_t kStepsPerCheckpoint = 256;

void collectNamesInBodies(const Graph& graph, std::unordered_map<NodeId, std::string>& names) {
  for (const Node* node : graph.nodes()) {
    for (const Body& body : node->bodies) {
      for (const Node* inner : body.graph->nodes()) names[inner->id] = inner->name;
      collectNamesInBodies(*body.graph, names);
    }
  }
}

}  // namespace

Timeline::Timeline(Graph source)
    : checkpoints_{source}, edited_(source), result_(std::move(source)) {
  collectNamesInBodies(result_, otherNames_);
}

const std::string& Timeline::sourceName(NodeId id) const {
  const Node* node = source().findNode(id);
  return node ? node->name : otherNames_.at(id);
}

Graph Timeline::graphAt(int64_t stepCount) const {
  CHECK(stepCount >= 0 && stepCount <= this->stepCount());
  if (stepCount == this->stepCount()) return result_;
  Graph graph = checkpoints_[stepCount / kStepsPerCheckpoint];
  for (int64_t i = stepCount - stepCount % kStepsPerCheckpoint; i < stepCount; ++i) {
    graph.advance(steps_[i]->patch);
  }
  return graph;
}

const PassRecord* Timeline::findPass(std::string_view name) const {
  const auto found =
      std::ranges::find(passes_, name, [](const PassRecord& pass) { return pass.info.name; });
  return found == passes_.end() ? nullptr : &*found;
}

const PassRecord& Timeline::passOf(int64_t stepIndex) const {
  const auto found = std::ranges::upper_bound(passes_, stepIndex, {}, &PassRecord::end);
  CHECK(stepIndex >= 0 && found != passes_.end());
  return *found;
}

std::span<const int64_t> Timeline::stepsTouching(NodeId node) const {
  const std::vector<int64_t>* steps = touching_.find(node);
  return steps ? *steps : std::span<const int64_t>();
}

const Value* Timeline::findValue(ValueId id) const {
  const Value* made = values_.find(id);
  return made ? made : source().findValue(id);
}

void Timeline::beginPass(PassInfo info, bool switchedOff) {
  passes_.push_back({info, stepCount(), stepCount(), {}, switchedOff});
}

void Timeline::append(Step step) {
  CHECK(!passes_.empty());
  const int64_t index = stepCount();
  const Patch& patch = steps_.emplace_back(std::make_shared<Step>(std::move(step)))->patch;
  for (const auto* nodes : {&patch.removed, &patch.added}) {
    for (const NodePtr& node : *nodes) {
      std::vector<int64_t>& steps = touching_.edit(node->id);
      if (steps.empty() || steps.back() != index) steps.push_back(index);
    }
  }
  for (const auto& value : patch.values) values_.set(value->id, value);

  result_.advance(patch);
  if (passes_.back().info.name == kEditPass.name) {
    edited_ = result_;
    for (const Patch* part = &patch; part; part = part->inner.get()) {
      for (const NodePtr& node : part->added) otherNames_.try_emplace(node->id, node->name);
    }
  }
  passes_.back().end = stepCount();
  if (stepCount() % kStepsPerCheckpoint == 0) checkpoints_.push_back(result_);
}

void Timeline::addDeclined(Declined declined) {
  CHECK(!passes_.empty());
  passes_.back().declined.push_back(std::move(declined));
}

}  // namespace lowerdeck
