#include "core/tflite/engine/schedule.h"

#include <ranges>

#include "core/run/last_uses.h"
#include "core/tflite/engine/arena.h"

namespace lowerdeck::device {
namespace {

using kernels::fast::Overlap;

// A value's place in the result of a concatenation, or of several in a row.
struct Nest {
  ValueId next = ValueId::None;  // The result of the first.
  int64_t start = 0;             // From that of the last.
  int64_t bytes = 0;             // Of the last.
};

using Nests = std::unordered_map<ValueId, Nest>;

Nest nestOf(const Graph& graph, const Nests& nests, ValueId id) {
  return nests.contains(id) ? nests.at(id) : Nest{.bytes = byteSizeOf(graph.type(id))};
}

Nests nestsOf(const Graph& graph, const std::vector<ScheduledNode>& nodes) {
  Nests nests;
  for (const auto& [node, prepared, owner] : std::views::reverse(nodes)) {
    if (prepared->fast.size() != 1 || !prepared->fast[0].part) continue;
    const auto [input, start] = *prepared->fast[0].part;
    const ValueId output = node->output();
    const Nest outer = nestOf(graph, nests, output);
    nests[node->input(prepared->fast[0].operands[input])] = {output, outer.start + start,
                                                             outer.bytes};
  }
  return nests;
}

}  // namespace

ScheduledNode standInFor(const Node& node, ValueIds inputs, ValueIds outputs,
                         PreparedNode prepared) {
  const auto standIn = std::make_shared<const Node>(
      Node{node.id, node.name, node.op, std::move(inputs), std::move(outputs)});
  return {standIn.get(), std::make_shared<const PreparedNode>(std::move(prepared)), standIn};
}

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
  const Nests nests = nestsOf(graph_, nodes_);
  std::unordered_map<ValueId, int64_t> blocks;   // Where the reservation of each value starts.
  std::unordered_map<int64_t, int> sharers;      // How many values are in each reservation.
  std::unordered_map<ValueId, int64_t> prepaid;  // Those that a part of the value has made.
  const auto place = [&](ValueId id) {
    const Nest nest = nestOf(graph_, nests, id);
    const int64_t block = prepaid.contains(id) ? prepaid.at(id) : planner.reserve(nest.bytes);
    ++sharers[blocks[id] = block];
    offsets_[id] = block + nest.start;
    if (nest.next != ValueId::None) prepaid[nest.next] = block;
  };
  for (const Port& port : graph_.inputs()) place(port.value);
  std::vector<const Node*> order(nodes_.size());
  std::ranges::transform(nodes_, order.begin(), &ScheduledNode::node);
  const std::vector<ValueIds> lastUses = lastUsesIn(graph_, order);
  for (size_t i = 0; i < nodes_.size(); ++i) {
    const Node& node = *nodes_[i].node;
    const std::vector<kernels::fast::Kernel>& fast = nodes_[i].prepared->fast;
    const Overlap overlap = fast.size() == 1 ? fast[0].overlap : Overlap::None;
    const ValueId input =
        overlap == Overlap::None ? ValueId::None : node.input(fast[0].operands[0]);
    const bool isSpent =
        std::ranges::count(lastUses[i], input) > 0 && sharers[blocks.at(input)] == 1;
    if (isSpent || (overlap == Overlap::Copies && !graph_.constant(input))) {
      offsets_[node.output()] = offsets_.at(input);
      ++sharers[blocks[node.output()] = blocks.at(input)];
    } else {
      std::ranges::for_each(node.outputs, place);
    }
    for (const ValueId id : lastUses[i]) {
      if (--sharers[blocks.at(id)] == 0) planner.release(blocks.at(id));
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
