#pragma once

#include <optional>
#include <set>
#include <string>
#include <unordered_map>
#include <vector>

#include "core/rewrite/rule.h"

namespace lowerdeck {

struct PassInfo {
  std::string_view name;        // "channels-last": stable, for --until and JSON
  std::string_view title;       // "Channels last"
  std::string_view shortTitle;  // For the scrubber.
  std::string_view summary;     // What it does, in a line.
};

// The user's edits. It comes first, and only if there are some.
inline constexpr PassInfo kEditPass{"edit", "Edit", "Edit", "Makes your edits."};

struct Step {
  RuleInfo rule;
  Patch patch;
  std::string site;  // The name of the node that the rule was offered, or else the patch's subject.
};

// A near miss: a node that a rule looked at and left alone.
struct Declined {
  RuleInfo rule;
  NodeId node = NodeId::None;  // It exists at the end of the pass.
  std::string nodeName;
  std::string reason;
  bool invalid = false;
};

// A rule's name and a step's site.
using RuleSite = std::pair<std::string, std::string>;

// A pass holds steps [begin, end), so it leads from graphAt(begin) to graphAt(end).
struct PassRecord {
  PassInfo info;
  int64_t begin = 0;
  int64_t end = 0;
  std::vector<Declined> declined;
  bool switchedOff = false;
  std::set<RuleSite> skipped;  // Where a rule would have applied, had it not been switched off.
};

// A source graph and every patch applied to it. Step i leads from graphAt(i) to graphAt(i + 1);
// people count steps from 1. The const members are safe to call from several threads.
class Timeline {
 public:
  explicit Timeline(Graph source);

  const Graph& source() const { return checkpoints_.front(); }
  // The source after the user's edits: the model that the result stands for.
  const Graph& edited() const { return edited_; }
  const Graph& result() const { return result_; }
  // The graph after `stepCount` steps, replayed from the nearest checkpoint.
  Graph graphAt(int64_t stepCount) const;

  int64_t stepCount() const { return std::ssize(steps_); }
  const Step& step(int64_t index) const { return *steps_.at(index); }
  const std::vector<PassRecord>& passes() const { return passes_; }
  const PassRecord* findPass(std::string_view name) const;
  const PassRecord& passOf(int64_t stepIndex) const;

  // The steps that add, change or remove the node, in order.
  std::span<const int64_t> stepsTouching(NodeId node) const;
  // The last version of a value that any step knew, even if it was dropped since; or null.
  const Value* findValue(ValueId id) const;
  // The name of a source node, in a body or not, or of one that an edit inserted.
  const std::string& sourceName(NodeId id) const;

  void beginPass(PassInfo info, bool switchedOff = false);
  void append(Step step);
  void addDeclined(Declined declined);
  void addSkipped(RuleSite site) { passes_.back().skipped.insert(std::move(site)); }

 private:
  std::vector<Graph> checkpoints_;
  Graph edited_;
  Graph result_;
  std::vector<std::shared_ptr<const Step>> steps_;
  std::vector<PassRecord> passes_;
  PersistentTable<NodeId, std::vector<int64_t>> touching_;
  PersistentTable<ValueId, Value> values_;              // Those that steps made.
  std::unordered_map<NodeId, std::string> otherNames_;  // Of nodes in bodies, and inserted ones.
};

}  // namespace lowerdeck
