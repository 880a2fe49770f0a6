#include "core/rewrite/timeline.h"

#include <algorithm>

namespace lowerdeck {
namespace {

constexpr int64_t kStepsPerCheckpoint = 256;

void collectNames(const Graph& graph, std::unordered_map<NodeId, std::string>& names) {
  for (const Node* node : graph.nodes()) {
    names[node->id] = node->name;
    for (const Body& body : node->bodies) collectNames(*body.graph, names);
  }
}

}  // namespace

Timeline::Timeline(Graph source)
    : checkpoints_{source}, edited_(source), result_(std::move(source)) {
  for (const Value* value : result_.values()) values_[value->id] = value;
  collectNames(result_, sourceNames_);
}

Graph Timeline::graphAt(int64_t stepCount) const {
  CHECK(stepCount >= 0 && stepCount <= this->stepCount());
  if (stepCount == this->stepCount()) return result_;
  Graph graph = checkpoints_[stepCount / kStepsPerCheckpoint];
  for (int64_t i = stepCount - stepCount % kStepsPerCheckpoint; i < stepCount; ++i) {
    graph = graph.apply(steps_[i]->patch);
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
  const auto found = touching_.find(node);
  return found == touching_.end() ? std::span<const int64_t>() : found->second;
}

const Value* Timeline::findValue(ValueId id) const {
  const auto found = values_.find(id);
  return found == values_.end() ? nullptr : found->second;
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
      std::vector<int64_t>& steps = touching_[node->id];
      if (steps.empty() || steps.back() != index) steps.push_back(index);
    }
  }
  for (const auto& value : patch.values) values_[value->id] = value.get();

  result_ = result_.apply(patch);
  if (passes_.back().info.name == kEditPass.name) {
    edited_ = result_;
    for (const Patch* part = &patch; part; part = part->inner.get()) {
      for (const NodePtr& node : part->added) sourceNames_.try_emplace(node->id, node->name);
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
