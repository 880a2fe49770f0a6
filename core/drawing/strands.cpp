#include "core/drawing/strands.h"

#include <limits>
#include <span>
#include <tuple>
#include <utility>

#include "core/drawing/layering.h"

namespace lowerdeck::drawing {
namespace {

struct Descent {
  Edge edge;  // Pointing downwards. A turned edge has a negative port of its own.
  int index = 0;
  int64_t priority = 0;
};

// Sorted by the row that they leave, with those of one net next to each other.
std::vector<Descent> descentsOf(const Diagram& diagram, const std::vector<int>& rows) {
  Groups<Descent>::Entries byRow;
  byRow.reserve(diagram.edges.size());
  for (int i = 0; i < std::ssize(diagram.edges); ++i) {
    const auto [from, to, port] = diagram.edges[i];
    if (rows[from] < rows[to]) byRow.push_back({rows[from], {{from, to, port}, i}});
    if (rows[from] > rows[to]) byRow.push_back({rows[to], {{to, from, -1 - i}, i}});
  }
  const Groups<Descent> leaving(std::ranges::max(rows) + 1, byRow);
  std::vector<Descent> descents = leaving.all();
  for (int row = 0; row < leaving.count(); ++row) {
    std::ranges::sort(std::span(descents).subspan(leaving.beginOf(row), leaving[row].size()), {},
                      [](const Descent& descent) {
                        return std::tuple(descent.edge.from, descent.edge.port, descent.index);
                      });
  }
  return descents;
}

void weighPaths(const std::vector<Box>& boxes, std::vector<Descent>& descents) {
  std::vector<int64_t> above(boxes.size());
  std::vector<int64_t> below(boxes.size());
  for (Descent& descent : descents) {
    const auto [from, to, port] = descent.edge;
    descent.priority = above[from] + boxes[from].weight;
    above[to] = std::max(above[to], descent.priority);
  }
  for (auto descent = descents.rbegin(); descent != descents.rend(); ++descent) {
    const auto [from, to, port] = descent->edge;
    const int64_t rest = below[to] + boxes[to].weight;
    descent->priority += rest;
    below[from] = std::max(below[from], rest);
  }
}

struct WireList {
  // Gives its index in the gap.
  int add(int gap, const Wire& wire) {
    entries.emplace_back(gap, wire);
    return counts[gap]++;
  }

  std::vector<int> counts;
  Groups<Wire>::Entries entries;
};

void addNet(Weave& weave, WireList& wires, std::span<const Descent> descents, bool sharesPort) {
  const int net = static_cast<int>(weave.nets.size());
  const int box = descents.front().edge.from;
  const int row = weave.strands[box].first;
  const int lane = weave.strandCount();
  // A path can go straight on only from the lane's end, so the edge there gives it its priority.
  std::pair end(row, std::numeric_limits<int64_t>::min());
  for (const Descent& descent : descents) {
    const int gap = weave.strands[descent.edge.to].first - 1;
    const int wire =
        wires.add(gap, {gap == row ? box : lane, descent.edge.to, net, descent.priority});
    weave.courses[descent.index] = {net, gap, wire, descent.edge.port < 0};
    end = std::max(end, std::pair(gap, descent.priority));
  }
  const auto [lastGap, lanePriority] = end;
  weave.nets.push_back({box, lastGap > row ? lane : -1, sharesPort});
  if (lastGap == row) return;
  weave.strands.push_back({row + 1, lastGap});
  wires.add(row, {box, lane, net, lanePriority});
}

// A main path that branched off a longer lane would have to step aside, and further with each
// block. So the edges that go beyond a long heaviest edge get a second lane.
void addPort(Weave& weave, WireList& wires, std::span<Descent> descents) {
  const auto rowOf = [&](int box) { return weave.strands[box].first; };
  const Edge heaviest = std::ranges::max(descents, {}, &Descent::priority).edge;
  std::span<Descent> beyond;
  if (rowOf(heaviest.to) > rowOf(heaviest.from) + 1) {
    beyond = std::ranges::stable_partition(descents, [&](const Descent& descent) {
      return rowOf(descent.edge.to) <= rowOf(heaviest.to);
    });
  }
  addNet(weave, wires, descents.first(descents.size() - beyond.size()), /*sharesPort=*/false);
  if (!beyond.empty()) addNet(weave, wires, beyond, /*sharesPort=*/true);
}

// Ports share a box's width equally, and the last one's label may stick out.
void makeRoomForLabels(const std::vector<Box>& boxes, Weave& weave) {
  std::vector<int> ports(boxes.size());
  for (const Net& net : weave.nets) ports[net.box] += net.sharesPort ? 0 : 1;
  for (int i = 0; i < weave.boxCount; ++i) {
    if (ports[i] == 0) continue;
    const double lastPort = boxes[i].width / 2 * (1 - 1.0 / ports[i]);
    weave.strands[i].right = std::max(weave.strands[i].right, lastPort + boxes[i].labelWidth);
  }
}

}  // namespace

void Weave::index(int rowCount, const Groups<Wire>::Entries& wires) {
  Groups<int>::Entries rows(strands.size());
  for (int i = 0; i < strandCount(); ++i) rows[i] = {strands[i].first, i};
  starting = {rowCount, rows};
  for (int i = 0; i < strandCount(); ++i) rows[i] = {strands[i].last, i};
  ending = {rowCount, rows};
  gaps = {rowCount, wires};
}

Weave weaveStrands(const Diagram& diagram) {
  Weave weave{.boxCount = static_cast<int>(diagram.boxes.size())};
  const std::vector<int> rows = assignRows(weave.boxCount, diagram.edges);
  const int rowCount = std::ranges::max(rows) + 1;
  weave.strands.reserve(diagram.boxes.size() + diagram.edges.size());
  for (int i = 0; i < weave.boxCount; ++i) {
    const double half = diagram.boxes[i].width / 2;
    weave.strands.push_back({rows[i], rows[i], half, half});
  }

  std::vector<Descent> descents = descentsOf(diagram, rows);
  weighPaths(diagram.boxes, descents);
  WireList wires{std::vector<int>(rowCount)};
  wires.entries.reserve(2 * descents.size());
  weave.courses.resize(diagram.edges.size());
  for (auto begin = descents.begin(); begin != descents.end();) {
    const auto end = std::find_if(begin, descents.end(), [&](const Descent& other) {
      return other.edge.from != begin->edge.from || other.edge.port != begin->edge.port;
    });
    addPort(weave, wires, {begin, end});
    begin = end;
  }
  makeRoomForLabels(diagram.boxes, weave);
  weave.index(rowCount, wires.entries);
  return weave;
}

}  // namespace lowerdeck::drawing
