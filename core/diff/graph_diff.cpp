#include "core/diff/graph_diff.h"

#include <algorithm>
#include <array>

#include "core/base/text.h"
#include "core/diff/attribute_changes.h"
#include "core/diff/operand_changes.h"

namespace lowerdeck {
namespace {

DiffSide diffSideOf(const OutlineVertex& vertex) {
  return {vertex.node ? vertex.node->id : NodeId::None, vertex.name, vertex.op, vertex.results};
}

Result<void> addBodyChanges(const Node& first, const Node& second, const Task& task,
                            std::vector<Change>& changes) {
  for (const Body& body : first.bodies) {
    const auto other = std::ranges::find(second.bodies, body.attribute, &Body::attribute);
    if (other == second.bodies.end()) continue;
    const GraphDiff inner = TRY(diffGraphs(*body.graph, *other->graph, {.stop = task.stop}));
    for (const DiffEntry& entry : inner.entries) {
      const std::string place = fmt::format("{}, '{}'", body.attribute, entry.either().name);
      if (!entry.first || !entry.second) {
        changes.push_back({Change::Kind::Operator, place, entry.first ? entry.first->op : "",
                           entry.second ? entry.second->op : ""});
      }
      for (Change change : entry.changes) {
        change.name = place + ", " + change.name;
        changes.push_back(std::move(change));
      }
    }
  }
  return {};
}

// Among the inputs, or the outputs, that both files have: one more port moves no other.
int portPosition(const Outline& outline, const std::vector<int>& partners, int port) {
  int position = 0;
  for (int before = port - 1; before >= 0; --before) {
    if (outline.vertices[before].op != outline.vertices[port].op) break;
    if (partners[before] != Matching::kUnmatched) ++position;
  }
  return position;
}

Result<std::vector<Change>> changesOfPair(const Outline& first, const Outline& second,
                                          const Matching& matching, int index, const Task& task) {
  const OutlineVertex& a = first.vertices[index];
  const OutlineVertex& b = second.vertices[matching.inSecond[index]];
  std::vector<Change> changes;
  if (a.op != b.op) {
    changes.push_back({Change::Kind::Operator, "operator", a.op, b.op});
    // The operands of other operators mean other things.
    if (a.description.inputNames != b.description.inputNames) return changes;
  }
  const auto end = std::back_inserter(changes);
  if (a.node) {
    std::ranges::move(attributeChanges(first.graph, a, second.graph, b), end);
    TRY(addBodyChanges(*a.node, *b.node, task, changes));
  } else {
    const int from = portPosition(first, matching.inSecond, index);
    const int to = portPosition(second, matching.inFirst, matching.inSecond[index]);
    if (from != to) {
      changes.push_back(
          {Change::Kind::Wiring, "position", std::to_string(from), std::to_string(to)});
    }
  }
  std::ranges::move(operandChanges(first, second, matching, index), end);
  return changes;
}

// What only the second has, listed under the first's vertex that it comes before.
std::vector<std::vector<int>> additionsOf(const Outline& second, const Matching& matching) {
  std::vector<std::vector<int>> before(matching.inSecond.size() + 1);
  size_t place = 0;
  for (int b = 0; b < second.size(); ++b) {
    if (second.vertices[b].isCarrier) continue;
    if (matching.inFirst[b] == Matching::kUnmatched) {
      before[place].push_back(b);
    } else {
      place = matching.inFirst[b] + 1;
    }
  }
  return before;
}

}  // namespace

std::string_view nameOf(DiffStatus status) {
  constexpr std::array kNames{"same", "rounded", "changed", "removed", "added"};
  return kNames.at(static_cast<size_t>(status));
}

DiffStatus DiffEntry::status() const {
  if (!first) return DiffStatus::Added;
  if (!second) return DiffStatus::Removed;
  if (changes.empty()) return DiffStatus::Same;
  return std::ranges::all_of(changes, &Change::isRounding) ? DiffStatus::Rounded
                                                           : DiffStatus::Changed;
}

int64_t GraphDiff::countNodes(DiffStatus status) const {
  return std::ranges::count_if(entries, [&](const DiffEntry& entry) {
    return entry.either().node != NodeId::None && entry.status() == status;
  });
}

bool GraphDiff::isSame() const {
  return std::ranges::count(entries, DiffStatus::Same, &DiffEntry::status) == std::ssize(entries);
}

Result<GraphDiff> diffGraphs(const Graph& first, const Graph& second, const Task& task) {
  const Outline mine(first);
  const Outline theirs(second);
  const Matching matching = TRY(matchOutlines(mine, theirs, task));
  const std::vector<std::vector<int>> additions = additionsOf(theirs, matching);
  GraphDiff diff{first, second};
  for (int a = 0; a <= mine.size(); ++a) {
    TRY(task.report("Comparing nodes", a, mine.size()));
    for (const int b : additions[a])
      diff.entries.push_back({.second = diffSideOf(theirs.vertices[b])});
    if (a == mine.size()) break;
    const OutlineVertex& vertex = mine.vertices[a];
    const int b = matching.inSecond[a];
    const OutlineVertex* partner = b == Matching::kUnmatched ? nullptr : &theirs.vertices[b];
    if (partner && vertex.node) diff.firstNodeOf[partner->node->id] = vertex.node->id;
    if (vertex.isCarrier) continue;
    DiffEntry& entry = diff.entries.emplace_back(DiffEntry{.first = diffSideOf(vertex)});
    if (!partner) continue;
    entry.second = diffSideOf(*partner);
    entry.matchedBy = matching.reasons[a];
    entry.changes = TRY(changesOfPair(mine, theirs, matching, a, task));
  }
  return diff;
}

std::string summaryOf(const GraphDiff& diff) {
  using enum DiffStatus;
  std::vector<std::string> parts{countText(diff.countNodes(Same), "node") + " the same"};
  for (const auto& [status, words] : {std::pair(Rounded, "only rounded"),
                                      {Changed, "changed"},
                                      {Removed, "only in the first"},
                                      {Added, "only in the second"}}) {
    if (const int64_t count = diff.countNodes(status); count > 0) {
      parts.push_back(fmt::format("{} {}", count, words));
    }
  }
  return listText(parts);
}

}  // namespace lowerdeck
