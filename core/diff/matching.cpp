#include "core/diff/matching.h"

#include <array>
#include <map>
#include <string>
#include <unordered_map>
#include <unordered_set>

#include "core/base/text.h"
#include "core/diff/weight_matching.h"

namespace lowerdeck {
namespace {

// What two vertices must share, as a set of these bits.
using Likeness = unsigned;
constexpr Likeness kSameOp = 1U << 0;
constexpr Likeness kSameShape = 1U << 1;
constexpr Likeness kSameAttributes = 1U << 2;
constexpr Likeness kSameCategory = 1U << 3;
constexpr Likeness kSameName = 1U << 4;
constexpr Likeness kSameTensorName = 1U << 5;
constexpr Likeness kSameProducerName = 1U << 6;
constexpr Likeness kSameSlot = 1U << 7;

// Hashes, in the order of the bits.
using Traits = std::array<size_t, 8>;

Traits traitsOf(const Outline& outline, const OutlineVertex& vertex) {
  const std::hash<std::string> hash;
  std::string attributes = vertex.description.summary;
  for (const Property& property : vertex.description.properties) attributes += ";" + property.text;
  // A port or a carrier is in a category with only its own kind.
  const bool standsApart = !vertex.node || vertex.isCarrier;
  return {hash(vertex.op + (vertex.isCarrier ? " of a constant" : "")),
          hash(listText(vertex.type.shape)),
          hash(attributes),
          standsApart ? hash(vertex.op) : static_cast<size_t>(vertex.description.category),
          hash(vertex.name),
          hash(vertex.tensorName),
          vertex.producers.empty() ? 0 : hash(outline.vertices[vertex.producers[0].vertex].name)};
}

enum class Ties { Skip, PairInOrder };

// One way to spread from a pair.
struct Spread {
  bool downstream = true;
  int reach = 1;  // Above 1, it looks past vertices that have no partner.
  std::vector<Likeness> likenesses;
  Ties ties = Ties::Skip;
};

std::vector<Spread> spreadsByStrictness() {
  const Likeness alike = kSameOp | kSameShape;
  const std::vector<Spread> downstream{
      {true, 1, {alike | kSameName, alike | kSameAttributes | kSameSlot, alike | kSameSlot, alike}},
      {true, 3, {alike | kSameAttributes, alike}},
      {true, 1, {alike | kSameAttributes | kSameSlot, alike}, Ties::PairInOrder},
      {true, 1, {kSameOp | kSameAttributes | kSameSlot, kSameOp | kSameSlot, kSameOp}},
      {true, 1, {kSameOp}, Ties::PairInOrder},
      {true, 3, {kSameOp}},
      {true, 1, {kSameCategory | kSameShape}}};
  std::vector<Spread> spreads;
  for (Spread spread : downstream) {
    spreads.push_back(spread);
    spread.downstream = false;
    spreads.push_back(spread);
  }
  return spreads;
}

class Matcher {
 public:
  Matcher(const Outline& first, const Outline& second)
      : sides_{Side(first), Side(second)}, reasons_(first.size()) {}

  Result<Matching> match(const Task& task) {
    for (const auto& [a, b] : TRY(pairsByWeights(sides_[0].outline, sides_[1].outline, task))) {
      pair(a, b, MatchedBy::Weights);
    }
    const bool trustsNames = !namesHaveMoved();
    pairAnywhere(Among::Ports, {kSameOp | kSameName}, MatchedBy::Name);
    // One name may be the same by chance, so it waits until structure has had its turn.
    if (trustsNames) {
      pairAnywhere(Among::Nodes, {kSameOp | kSameName | kSameProducerName}, MatchedBy::Name);
    }
    TRY(spread(task));
    pairAnywhere(Among::Ports, {kSameOp | kSameShape, kSameOp}, MatchedBy::Structure,
                 Ties::PairInOrder);
    TRY(spread(task));
    pairAnywhere(Among::Nodes, {kSameOp | kSameName, kSameOp | kSameTensorName}, MatchedBy::Name);
    if (trustsNames) pairAnywhere(Among::Nodes, {kSameName}, MatchedBy::Name);
    TRY(spread(task));
    return Matching{sides_[0].partners, sides_[1].partners, reasons_};
  }

 private:
  enum class Among { Ports, Nodes };
  using Candidates = std::array<std::vector<OutlineLink>, 2>;

  struct Side {
    explicit Side(const Outline& of) : outline(of), partners(of.size(), Matching::kUnmatched) {
      traits.reserve(of.vertices.size());
      for (const OutlineVertex& vertex : of.vertices) traits.push_back(traitsOf(of, vertex));
    }
    bool isFree(int vertex) const { return partners[vertex] == Matching::kUnmatched; }

    const Outline& outline;
    std::vector<int> partners;
    std::vector<Traits> traits;
  };

  void pair(int a, int b, MatchedBy reason) {
    sides_[0].partners[a] = b;
    sides_[1].partners[b] = a;
    reasons_[a] = reason;
    paired_.push_back(a);
  }

  // Exporters number their nodes, so one new layer gives every later name to another node.
  bool namesHaveMoved() const {
    std::unordered_map<std::string_view, int> named;
    for (int b = 0; b < sides_[1].outline.size(); ++b) {
      const OutlineVertex& vertex = sides_[1].outline.vertices[b];
      if (vertex.node) named[vertex.name] = b;
    }
    return std::ranges::any_of(paired_, [&](int a) {
      const auto namesake = named.find(sides_[0].outline.vertices[a].name);
      return namesake != named.end() && namesake->second != sides_[0].partners[a];
    });
  }

  void pairAlike(const Candidates& candidates, Likeness likeness, MatchedBy reason, Ties ties) {
    std::map<Traits, std::array<std::vector<int>, 2>> groups;
    for (const int side : {0, 1}) {
      for (const OutlineLink& link : candidates[side]) {
        if (!sides_[side].isFree(link.vertex)) continue;
        Traits key = sides_[side].traits[link.vertex];
        key.back() = link.slot;
        for (size_t bit = 0; bit < key.size(); ++bit) key[bit] *= (likeness >> bit) & 1U;
        groups[key][side].push_back(link.vertex);
      }
    }
    std::map<int, int> found;  // In vertex order, which does not depend on the hashes.
    for (const auto& [key, group] : groups) {
      if (ties == Ties::Skip && (group[0].size() > 1 || group[1].size() > 1)) continue;
      for (size_t i = 0; i < std::min(group[0].size(), group[1].size()); ++i) {
        found[group[0][i]] = group[1][i];
      }
    }
    for (const auto& [a, b] : found) pair(a, b, reason);
  }

  void pairAnywhere(Among among, const std::vector<Likeness>& likenesses, MatchedBy reason,
                    Ties ties = Ties::Skip) {
    Candidates candidates;
    for (const int side : {0, 1}) {
      for (int index = 0; index < sides_[side].outline.size(); ++index) {
        const OutlineVertex& vertex = sides_[side].outline.vertices[index];
        const bool fits = among == Among::Ports ? !vertex.node : vertex.node && !vertex.isCarrier;
        if (fits) candidates[side].push_back({index});
      }
    }
    for (const Likeness likeness : likenesses) pairAlike(candidates, likeness, reason, ties);
  }

  // Those without a partner, nearest first. Beyond the direct ones it takes only a few.
  static std::vector<OutlineLink> neighboursOf(const Side& side, int start, const Spread& spread) {
    constexpr size_t kMostLinksFollowed = 8;
    std::vector<OutlineLink> found;
    std::unordered_set<int> seen;
    const auto visit = [&](int vertex, size_t most) {
      const OutlineVertex& from = side.outline.vertices[vertex];
      const std::vector<OutlineLink>& links = spread.downstream ? from.readers : from.producers;
      if (links.size() > most || (from.isCarrier && spread.downstream)) return;
      for (const OutlineLink& link : links) {
        if (side.isFree(link.vertex) && seen.insert(link.vertex).second) found.push_back(link);
      }
    };
    visit(start, SIZE_MAX);
    size_t next = 0;
    for (int depth = 1; depth < spread.reach; ++depth) {
      for (const size_t end = found.size(); next < end; ++next) {
        visit(found[next].vertex, kMostLinksFollowed);
      }
    }
    return found;
  }

  // Each pair gets each spread once, and a looser spread waits until no stricter one has work.
  Result<void> spread(const Task& task) {
    for (size_t level = 0; level < spreads_.size();) {
      if (spreadSoFar_[level] == paired_.size()) {
        ++level;
        continue;
      }
      const Spread& way = spreads_[level];
      const int a = paired_[spreadSoFar_[level]++];
      if (level == 0) TRY(task.report("Matching nodes", std::ssize(paired_), std::ssize(reasons_)));
      const Candidates near{neighboursOf(sides_[0], a, way),
                            neighboursOf(sides_[1], sides_[0].partners[a], way)};
      if (near[0].empty() || near[1].empty()) continue;
      for (const Likeness likeness : way.likenesses) {
        pairAlike(near, likeness, MatchedBy::Structure, way.ties);
      }
      level = 0;
    }
    return {};
  }

  std::array<Side, 2> sides_;
  std::vector<MatchedBy> reasons_;
  std::vector<int> paired_;  // Vertices of the first, in the order in which they found a partner.
  const std::vector<Spread> spreads_ = spreadsByStrictness();
  std::vector<size_t> spreadSoFar_ = std::vector<size_t>(spreads_.size());
};

}  // namespace

std::string_view nameOf(MatchedBy matchedBy) {
  constexpr std::array kNames{"nothing", "weights", "name", "structure"};
  return kNames.at(static_cast<size_t>(matchedBy));
}

Result<Matching> matchOutlines(const Outline& first, const Outline& second, const Task& task) {
  return Matcher(first, second).match(task);
}

}  // namespace lowerdeck
