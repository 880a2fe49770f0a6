#pragma once

#include <functional>
#include <map>
#include <set>
#include <string>
#include <utility>
#include <vector>

#include "core/base/task.h"
#include "core/rewrite/timeline.h"

namespace lowerdeck {

// What the user has switched off.
struct Skips {
  std::set<std::string, std::less<>> passes;
  std::set<RuleSite> rules;  // With no site, the rule is off everywhere.

  bool covers(const RuleSite& site) const {
    return rules.contains(site) || rules.contains({site.first, ""});
  }
};

// The reason that a rule declines with where it is switched off.
inline constexpr std::string_view kSwitchedOff = "It is switched off in the recipe.";

// Runs one pass: applies rules to the end of a timeline and records what they decline.
class Rewriter {
 public:
  Rewriter(Timeline& timeline, PassInfo pass, const Task& task, Skips skips = {});

  // The current graph. Every step changes it, so copy it to keep a state.
  const Graph& graph() const { return timeline_.result(); }
  const Timeline& timeline() const { return timeline_; }
  const Task& task() const { return task_; }

  // Offers the nodes to the rules in execution order, until none applies anywhere. At each node
  // the first rule that gives a patch wins, and the nodes around a patch are offered again.
  Result<void> run(const std::vector<Rule>& rules);

  // Applies a rule that is not about one node, such as one about a port. If it declines, the
  // reason is recorded on `about`. Returns whether it made a step.
  bool apply(const RuleInfo& rule, const std::function<Outcome(const Graph&)>& attempt,
             NodeId about = NodeId::None);

  // Repeats the steps of a timeline that starts at the open body of a loop, each as a step of the
  // loop.
  void applyInBody(NodeId loop, const Timeline& steps);

  // Records the near misses whose nodes are still there. Call it last, and wherever later rules
  // must keep away from the nodes that were refused so far.
  void finish();
  // The same for a pass that may leave nothing: it fails with the first near miss.
  Result<void> finishWhole();

 private:
  Timeline& timeline_;
  PassInfo pass_;
  const Task& task_;
  Skips skips_;
  std::map<std::pair<NodeId, std::string_view>, Declined> declined_;
};

}  // namespace lowerdeck
