#include "core/rewrite/rewriter.h"

#include <queue>
#include <tuple>

#include "core/graph/bodies.h"
#include "core/graph/builder.h"

namespace lowerdeck {
namespace {

// Nodes that wait to be offered to the rules, earliest in execution order first. A new node takes
// the place of the node whose patch made it.
class Worklist {
 public:
  explicit Worklist(const Graph& graph) {
    for (const Node* node : graph.executionOrder()) {
      entryOf(node->id) = {std::ssize(initial_), true};
      initial_.push_back(node->id);
    }
  }

  bool empty() const { return next_ == initialSize() && queue_.empty(); }
  int64_t place() const { return place_; }
  int64_t initialSize() const { return std::ssize(initial_); }

  NodeId pop() {
    NodeId id = NodeId::None;
    if (queue_.empty() || (next_ < initialSize() && next_ <= std::get<0>(queue_.top()))) {
      id = initial_[next_++];
    } else {
      id = std::get<NodeId>(queue_.top());
      queue_.pop();
    }
    entryOf(id).isQueued = false;
    place_ = entryOf(id).place;
    return id;
  }

  // Offers the new nodes, and the nodes whose surroundings the patch changed.
  void pushAround(const Patch& patch, const Graph& after) {
    for (const auto* nodes : {&patch.added, &patch.rewired}) {
      for (const NodePtr& node : *nodes) push(node->id);
    }
    for (const auto& value : patch.values) {
      for (const NodeId user : after.users(value->id)) push(user);
    }
    for (const auto* nodes : {&patch.removed, &patch.added}) {
      for (const NodePtr& node : *nodes) {
        for (const ValueId read : node->reads()) {
          if (const Node* producer = after.producer(read)) push(producer->id);
          if (const Node* user = after.soleUser(read)) push(user->id);
        }
      }
    }
  }

 private:
  struct Entry {
    int64_t place = -1;
    bool isQueued = false;
  };
  using Waiting = std::tuple<int64_t, int64_t, NodeId>;  // Its place, and then its arrival.

  Entry& entryOf(NodeId id) {
    const auto index = static_cast<size_t>(id);
    if (index >= entries_.size()) entries_.resize(index + 1);
    return entries_[index];
  }

  void push(NodeId id) {
    Entry& entry = entryOf(id);
    if (entry.place < 0) entry.place = place_;
    if (!std::exchange(entry.isQueued, true)) queue_.emplace(entry.place, arrivals_++, id);
  }

  std::vector<NodeId> initial_;  // By place. Those from `next_` on wait, ahead of any other there.
  int64_t next_ = 0;
  std::priority_queue<Waiting, std::vector<Waiting>, std::greater<>> queue_;
  std::vector<Entry> entries_;  // By id.
  int64_t place_ = 0;
  int64_t arrivals_ = 0;
};

std::set<NodeId> refusedNodes(const Timeline& timeline) {
  std::set<NodeId> refused;
  for (const PassRecord& pass : timeline.passes()) {
    for (const Declined& declined : pass.declined) {
      if (declined.invalid) refused.insert(declined.node);
    }
  }
  return refused;
}

}  // namespace

Rewriter::Rewriter(Timeline& timeline, PassInfo pass, const Task& task, Skips skips)
    : timeline_(timeline), pass_(pass), task_(task), skips_(std::move(skips)) {
  timeline_.beginPass(pass, skips_.passes.contains(pass.name));
}

Result<void> Rewriter::run(const std::vector<Rule>& rules) {
  constexpr int kMaxRewritesOfOneNode = 10000;  // Beyond this, two rules undo each other.
  std::unordered_map<NodeId, int> rewrites;
  // Rules take a node's operands to be of the types that its specification allows.
  const std::set<NodeId> refused = refusedNodes(timeline_);
  for (Worklist worklist(graph()); !worklist.empty();) {
    const NodePtr node = graph().shareNode(worklist.pop());
    if (!node || refused.contains(node->id)) continue;
    TRY(task_.report(pass_.title, worklist.place(), worklist.initialSize()));
    for (const Rule& rule : rules) {
      const auto attempt = [&](const Graph& graph) -> Outcome {
        try {
          return rule.apply(graph, *node);
        } catch (const InternalError&) {
          // Its pattern may reach a refused node, which is then the fault to report.
          if (refused.empty()) throw;
          return decline("It cannot be matched while the model has an invalid node.");
        }
      };
      if (!apply(rule.info, attempt, node->id)) continue;
      CHECK(++rewrites[node->id] < kMaxRewritesOfOneNode);
      worklist.pushAround(timeline_.step(timeline_.stepCount() - 1).patch, graph());
      break;
    }
  }
  return {};
}

bool Rewriter::apply(const RuleInfo& rule, const std::function<Outcome(const Graph&)>& attempt,
                     NodeId about) {
  Outcome outcome;
  try {
    outcome = attempt(graph());
  } catch (const OperandError& error) {
    outcome.declined = error.what();
  }
  // A pass that is off still finds invalid nodes.
  if (timeline_.passes().back().switchedOff && !outcome.invalid) return false;
  std::string site;
  if (outcome.patch) {
    site = about == NodeId::None ? outcome.patch->subject : graph().node(about).name;
    if (RuleSite place(rule.name, site); skips_.covers(place)) {
      timeline_.addSkipped(std::move(place));
      outcome = decline("{}", kSwitchedOff);
    }
  }
  if (!outcome.declined.empty() && about != NodeId::None) {
    declined_[{about, rule.name}] = {rule, about, graph().node(about).name, outcome.declined,
                                     outcome.invalid};
  } else if (!declined_.empty()) {
    declined_.erase({about, rule.name});
  }
  if (!outcome.patch) return false;
  timeline_.append({rule, std::move(*outcome.patch), std::move(site)});
  return true;
}

void Rewriter::applyInBody(NodeId loop, const Timeline& steps) {
  for (int64_t index = 0; index < steps.stepCount(); ++index) {
    const Step& step = steps.step(index);
    timeline_.append(
        {step.rule, withinBody(graph(), graph().node(loop), 0, step.patch), step.site});
  }
}

Result<void> Rewriter::finishWhole() {
  finish();
  const std::vector<Declined>& left = timeline_.passes().back().declined;
  return left.empty() ? Result<void>()
                      : fail("node '{}': {}", left.front().nodeName, left.front().reason);
}

void Rewriter::finish() {
  for (auto& [key, declined] : declined_) {
    if (graph().findNode(declined.node)) timeline_.addDeclined(std::move(declined));
  }
  declined_.clear();
}

}  // namespace lowerdeck
