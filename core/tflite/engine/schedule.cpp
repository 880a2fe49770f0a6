#include "core/tflite/engine/schedule.h"

#include <unordered_set>

#include "core/tflite/engine/arena.h"

namespace lowerdeck::device {
namespace {

using kernels::fast::Overlap;

// For each node, the values that nothing needs after it.
std::vector<ValueIds> lastUsesOf(const Graph& graph, const std::vector<ScheduledNode>& nodes) {
  std::unordered_set<ValueId> needed;
  for (const Port& port : graph.outputs()) needed.insert(port.value);
  std::vector<ValueIds> lastUses(nodes.size());
  for (size_t i = nodes.size(); i-- > 0;) {
    for (const ValueIds& ids : {nodes[i].node->reads(), nodes[i].node->outputs}) {
      for (const ValueId id : ids) {
        if (!graph.constant(id) && needed.insert(id).second) lastUses[i].push_back(id);
      }
    }
  }
  return lastUses;
}

}  // namespace

Schedule::Schedule(const Graph& graph, std::vector<ScheduledNode> nodes)
    : graph_(graph), nodes_(std::move(nodes)) {
  plan();
}

// The scratch space comes first, then the constants, then what comes and goes.
void Schedule::plan() {
  int64_t scratchBytes = 0;
  for (const auto& [node, prepared, owner] : nodes_) {
    for (const kernels::fast::Kernel& kernel : prepared->fast) {
      scratchBytes = std::max(scratchBytes, kernel.scratchBytes);
      for (const size_t operand : kernel.operands) {
        const ValueId id = node->input(operand);
        if (graph_.constant(id) && offsets_.emplace(id, 0).second) constants_.push_back(id);
      }
    }
  }
  int64_t fixedBytes = kernels::fast::withSlack(scratchBytes);
  for (const ValueId id : constants_) {
    offsets_[id] = fixedBytes;
    fixedBytes += kernels::fast::withSlack(byteSizeOf(graph_.type(id)));
  }

  ArenaPlanner planner;
  planner.reserve(fixedBytes);
  std::unordered_map<int64_t, int> sharers;  // How many values are at each offset.
  const auto place = [&](ValueId id) {
    ++sharers[offsets_[id] = planner.reserve(byteSizeOf(graph_.type(id)))];
  };
  for (const Port& port : graph_.inputs()) place(port.value);
  const std::vector<ValueIds> lastUses = lastUsesOf(graph_, nodes_);
  for (size_t i = 0; i < nodes_.size(); ++i) {
    const Node& node = *nodes_[i].node;
    const std::vector<kernels::fast::Kernel>& fast = nodes_[i].prepared->fast;
    const Overlap overlap = fast.size() == 1 ? fast[0].overlap : Overlap::None;
    const ValueId input =
        overlap == Overlap::None ? ValueId::None : node.input(fast[0].operands[0]);
    const bool isSpent =
        std::ranges::count(lastUses[i], input) > 0 && sharers[offsets_.at(input)] == 1;
    if (isSpent || (overlap == Overlap::Copies && !graph_.constant(input))) {
      ++sharers[offsets_[node.output()] = offsets_.at(input)];
    } else {
      std::ranges::for_each(node.outputs, place);
    }
    for (const ValueId id : lastUses[i]) {
      if (--sharers[offsets_.at(id)] == 0) planner.release(offsets_.at(id));
    }
  }
  arenaBytes_ = planner.size();
}

std::byte* Schedule::placeOf(const Arena& arena, ValueId id) const {
  return arena.memory + offsets_.at(id);
}

Schedule::Arena Schedule::takeArena() const {
  if (const std::scoped_lock lock(mutex_); !idleArenas_.empty()) {
    Arena arena = std::move(idleArenas_.back());
    idleArenas_.pop_back();
    return arena;
  }
  Arena arena{Tensor::uninitialized(ElementType::UInt8, {arenaBytes_})};
  for (const ValueId id : constants_) copyElements(graph_.constant(id).load(), placeOf(arena, id));
  for (const auto& [node, prepared, owner] : nodes_) {
    for (size_t i = 0; i < prepared->fast.size(); ++i) {
      std::vector<const std::byte*>& operands = arena.operands.emplace_back();
      for (const size_t operand : prepared->fast[i].operands) {
        operands.push_back(placeOf(arena, node->input(operand)));
      }
      arena.calls.push_back({operands.data(), placeOf(arena, node->output(i)), arena.memory});
    }
  }
  return arena;
}

Result<void> Schedule::runPlain(const Arena& arena, const ScheduledNode& scheduled) const {
  const Node& node = *scheduled.node;
  const std::vector<Tensor> outputs =
      TRY(runPrepared(graph_, node, *scheduled.prepared, [&](size_t i) {
        return borrowedTensor(graph_.type(node.input(i)), placeOf(arena, node.input(i)));
      }));
  for (size_t i = 0; i < outputs.size(); ++i) {
    const Value& value = graph_.value(node.output(i));
    TRY(checkFed(value.name, value.type, outputs[i]));
    copyElements(outputs[i], placeOf(arena, value.id));
  }
  return {};
}

Result<void> Schedule::run(std::span<const Tensor> inputs, const AfterNode& afterNode) const {
  if (inputs.size() != graph_.inputs().size()) {
    return fail("{} inputs were given; expected {}.", inputs.size(), graph_.inputs().size());
  }
  Arena arena = takeArena();
  for (size_t i = 0; i < inputs.size(); ++i) {
    const Port& port = graph_.inputs()[i];
    TRY(checkFed(port.name, graph_.type(port.value), inputs[i]));
    copyElements(inputs[i], placeOf(arena, port.value));
  }
  const std::function<Tensor(ValueId)> viewOf = [&](ValueId id) {
    return borrowedTensor(graph_.type(id), placeOf(arena, id));
  };
  const kernels::fast::Buffers* call = arena.calls.data();
  for (const ScheduledNode& scheduled : nodes_) {
    const Node& node = *scheduled.node;
    for (const kernels::fast::Kernel& kernel : scheduled.prepared->fast) kernel.run(*call++);
    if (scheduled.prepared->plain) TRY(atNode(runPlain(arena, scheduled), node));
    TRY(afterNode(node, viewOf));
  }

  const std::scoped_lock lock(mutex_);
  idleArenas_.push_back(std::move(arena));
  return {};
}

}  // namespace lowerdeck::device
