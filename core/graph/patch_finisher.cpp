// What PatchBuilder::finish works out, so that no rule has to.

#include <algorithm>
#include <deque>
#include <set>

#include "core/graph/patch_builder.h"

namespace lowerdeck {

class PatchBuilder::Finisher {
 public:
  explicit Finisher(PatchBuilder& builder)
      : builder_(builder),
        graph_(builder.graph_),
        patch_(builder.patch_),
        values_(builder.values_),
        added_(builder.nodes_) {}

  void run() {
    resolveReplacements();
    dropUnreadAdditions();
    removeDeadNodes();
    recordOrigins();
    refineTypesDownstream();

    for (const NodeId id : removed_) patch_.removed.push_back(graph_.shareNode(id));
    for (Node& node : added_) patch_.added.push_back(std::make_shared<Node>(std::move(node)));
    for (auto& [id, node] : rewired_) {
      patch_.rewired.push_back(std::make_shared<Node>(std::move(node)));
    }
    for (auto& [id, value] : values_) {
      patch_.values.push_back(std::make_shared<Value>(std::move(value)));
    }
    std::erase_if(patch_.reliedOn, [&](NodeId id) { return removed_.contains(id); });
    patch_.ids = builder_.ids_;
  }

 private:
  bool isNew(ValueId id) const { return id >= ValueId{graph_.ids().values}; }
  bool isInput(ValueId id) const {
    if (patch_.inputs) return std::ranges::count(*patch_.inputs, id, &Port::value) > 0;
    for (const auto& [index, port] : patch_.changedInputs) {
      if (id == port.value || id == graph_.inputs()[index].value) return id == port.value;
    }
    return graph_.isInput(id);
  }
  const Node& current(NodeId id) const {
    return rewired_.contains(id) ? rewired_.at(id) : graph_.node(id);
  }

  void resolveReplacements() {
    // Indexed, because taking over renames values in the entries that follow.
    for (size_t i = 0; i < builder_.pending_.size(); ++i) {
      const Replacement replacement = builder_.pending_[i];
      if (canTakeOver(replacement)) {
        takeOver(replacement.before, replacement.after);
      } else {
        rewire(replacement.before, replacement.after);
      }
      patch_.replacements.push_back(builder_.pending_[i]);
    }
  }

  // A new value can have the old one's id only if the old one's producer goes away.
  bool canTakeOver(const Replacement& replacement) const {
    if (!isNew(replacement.after) || isInput(replacement.after) || isInput(replacement.before)) {
      return false;
    }
    const Node* producer = graph_.producer(replacement.before);
    return !producer || std::ranges::all_of(producer->outputs, [&](ValueId output) {
      return graph_.useCount(output) == 0 ||
             std::ranges::count(builder_.pending_, output, &Replacement::before) > 0;
    });
  }

  void takeOver(ValueId old, ValueId fresh) {
    Value value = graph_.value(old);
    const Value& successor = values_.at(fresh);
    value.type = successor.constant ? successor.type : refined(value.type, successor.type);
    value.constant = successor.constant;
    values_.erase(fresh);
    values_[old] = std::move(value);
    if (const Node* producer = graph_.producer(old)) removed_.insert(producer->id);

    const auto rename = [&](ValueId& id) { id = id == fresh ? old : id; };
    for (Node& node : added_) {
      CHECK(std::ranges::count(node.reads(), old) == 0);
      for (ValueIds* ids : {&node.inputs, &node.captures, &node.outputs}) {
        std::ranges::for_each(*ids, rename);
      }
    }
    for (auto& [id, other] : values_) {
      if (other.derivation && id != old) rename(other.derivation->from);
    }
    for (Replacement& replacement : builder_.pending_) rename(replacement.after);
    for (Replacement& replacement : patch_.replacements) rename(replacement.after);
    for (auto& [index, port] : patch_.changedOutputs) rename(port.value);
  }

  void rewire(ValueId old, ValueId with) {
    for (const NodeId user : graph_.users(old)) {
      Node& node = rewired_.try_emplace(user, graph_.node(user)).first->second;
      std::ranges::replace(node.inputs, old, with);
      std::ranges::replace(node.captures, old, with);
    }
    if (!graph_.isOutput(old)) return;
    for (const size_t index : graph_.outputsWith(old)) builder_.editOutput(index);
    for (auto& [index, port] : patch_.changedOutputs) {
      if (port.value == old) port.value = with;
    }
  }

  void dropUnreadAdditions() {
    std::set<ValueId> kept;
    for (const Replacement& replacement : patch_.replacements) kept.insert(replacement.after);
    std::vector<Node> needed;
    for (auto node = added_.rbegin(); node != added_.rend(); ++node) {
      if (std::ranges::none_of(node->outputs, [&](ValueId id) { return kept.contains(id); })) {
        continue;
      }
      for (const ValueId read : node->reads()) kept.insert(read);
      for (const ValueId output : node->outputs) kept.insert(output);
      kept.erase(ValueId::None);
      needed.push_back(std::move(*node));
    }
    added_.assign(std::move_iterator(needed.rbegin()), std::move_iterator(needed.rend()));

    // A derivation must not lead to a value that no graph ever has: go past it.
    const auto goes = [&](ValueId id) { return isNew(id) && !kept.contains(id) && !isInput(id); };
    for (auto& [id, value] : values_) {
      while (value.derivation && goes(value.derivation->from)) {
        std::optional<Derivation> further = values_.at(value.derivation->from).derivation;
        if (further)
          further->permutation = composed(further->permutation, value.derivation->permutation);
        value.derivation = further;
      }
    }
    std::erase_if(values_, [&](const auto& entry) { return goes(entry.first); });
  }

  // Counts uses as they will be after the patch, and removes what falls to none.
  void removeDeadNodes() {
    std::map<ValueId, int64_t> change;
    ValueIds suspects;
    const auto count = [&](const ValueIds& reads, int64_t by) {
      for (const ValueId read : reads) change[read] += by;
      if (by < 0) suspects.insert(suspects.end(), reads.begin(), reads.end());
    };
    const auto unused = [&](ValueId id) { return graph_.useCount(id) + change[id] == 0; };
    const auto remove = [&](NodeId id) {
      count(current(id).reads(), -1);
      rewired_.erase(id);
      removed_.insert(id);
    };

    for (const Node& node : added_) count(node.reads(), 1);
    for (const auto& [id, node] : rewired_) {
      count(graph_.node(id).reads(), -1);
      count(node.reads(), 1);
    }
    for (const auto& [index, port] : patch_.changedOutputs) {
      if (port.value == graph_.outputs()[index].value) continue;
      count({graph_.outputs()[index].value}, -1);
      count({port.value}, 1);
    }
    removed_.insert(builder_.unwanted_.begin(), builder_.unwanted_.end());
    for (const NodeId id : std::set<NodeId>(removed_)) remove(id);
    for (const Replacement& replacement : patch_.replacements)
      suspects.push_back(replacement.before);

    std::set<ValueId> dropped;
    while (!suspects.empty()) {
      const ValueId id = suspects.back();
      suspects.pop_back();
      if (isNew(id) || !unused(id)) continue;
      const Node* producer = graph_.producer(id);
      if (!producer) {
        const bool isBound = isInput(id) || std::ranges::count(graph_.captures(), id) > 0;
        if (!isBound && !values_.contains(id)) dropped.insert(id);
      } else if (!removed_.contains(producer->id) &&
                 std::ranges::all_of(producer->outputs, unused)) {
        remove(producer->id);
      }
    }
    for (const NodeId id : removed_) {
      for (const ValueId output : graph_.node(id).outputs) {
        if (output == ValueId::None || values_.contains(output)) continue;
        CHECK(unused(output));
        dropped.insert(output);
      }
    }
    patch_.droppedValues.assign(dropped.begin(), dropped.end());
  }

  void recordOrigins() {
    const Node* subject = builder_.subject_;
    std::set<NodeId> sources;
    if (subject) sources.insert(subject->sources.begin(), subject->sources.end());
    for (const NodeId id : removed_) {
      if (std::ranges::count(patch_.reliedOn, id) > 0) continue;
      sources.insert(graph_.node(id).sources.begin(), graph_.node(id).sources.end());
    }
    for (Node& node : added_) {
      if (node.sources.empty()) node.sources.assign(sources.begin(), sources.end());
      node.position = subject ? subject->position : 0;
    }
    if (!subject || added_.empty()) return;

    const auto named = std::ranges::find(added_, builder_.successor_, &Node::id);
    Node& successor = named != added_.end() ? *named : added_.back();
    if (!removed_.contains(subject->id)) return;
    // A copy from a body is another node, with a name and a source of its own.
    if (std::ranges::includes(successor.sources, subject->sources)) {
      successor.id = subject->id;
      successor.name = subject->name;
    }
  }

  // Knowing more about a value, its shape or its contents, may tell more about what follows.
  void refineTypesDownstream() {
    std::deque<NodeId> queue;
    const auto offerUsers = [&](ValueId id, bool typeChanged) {
      for (const NodeId user : graph_.users(id)) {
        if (!removed_.contains(user) && (typeChanged || hasOpenType(current(user)))) {
          queue.push_back(user);
        }
      }
    };
    for (const auto& [id, value] : values_) {
      if (!isNew(id)) offerUsers(id, value.type.shape != graph_.shape(id));
    }
    for (const auto& [id, node] : rewired_) {
      if (hasOpenType(node)) queue.push_back(id);
    }

    for (; !queue.empty(); queue.pop_front()) {
      const Node& node = current(queue.front());
      const Result<Types> types =
          node.op.infer(builder_.operandsOf(node.inputs), static_cast<int>(node.outputs.size()));
      if (!types) {
        // A node that was invalid before is refused by its own rule.
        if (!node.op.infer(graph_.operands(graph_.node(node.id)),
                           static_cast<int>(node.outputs.size()))) {
          continue;
        }
        throw OperandError(
            fmt::format("That does not suit '{}'. {}", node.name, types.error().message));
      }
      for (size_t i = 0; i < node.outputs.size(); ++i) {
        const ValueId id = node.outputs[i];
        if (id == ValueId::None) continue;
        TensorType type = refined(builder_.type(id), (*types)[i]);
        if (type == builder_.type(id)) continue;
        values_.try_emplace(id, graph_.value(id)).first->second.type = std::move(type);
        offerUsers(id, true);
      }
    }
  }

  bool hasOpenType(const Node& node) const {
    return std::ranges::any_of(node.outputs, [&](ValueId id) {
      return id != ValueId::None && (!builder_.type(id).hasStaticShape() ||
                                     builder_.type(id).element == ElementType::Unknown);
    });
  }

  PatchBuilder& builder_;
  const Graph& graph_;
  Patch& patch_;
  std::map<ValueId, Value>& values_;
  std::vector<Node>& added_;
  std::set<NodeId> removed_;
  std::map<NodeId, Node> rewired_;
};

Outcome PatchBuilder::finishWith(Claim claim, std::string reason) {
  Finisher(*this).run();
  patch_.claim = claim;
  patch_.reason = std::move(reason);
  Outcome outcome;
  outcome.patch = std::move(patch_);
  return outcome;
}

}  // namespace lowerdeck
