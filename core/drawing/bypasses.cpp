#include "core/drawing/bypasses.h"

#include <numeric>
#include <utility>

#include "core/drawing/layering.h"

namespace lowerdeck::drawing {
namespace {

// A search gives up after looking at this many edges, which keeps the whole linear.
constexpr int kSearchBudget = 256;

class BypassFinder {
 public:
  BypassFinder(const std::vector<Lifetime>& placeLives, const std::vector<int>& rows)
      : placeLives_(placeLives), rows_(rows), places_(placeLives.size()) {}

  // Links must come shortest first, so that those along a bypass are known before it.
  std::vector<int> add(const Link& link) {
    const Edge& edge = link.edge;
    const bool forwards = places_[edge.from].leaving.size() <= places_[edge.to].arriving.size();
    if (std::vector<int> path = search(link, forwards); !path.empty()) {
      for (size_t i = 1; i < path.size(); ++i)
        places_[edges_[path[i]].from].guests.push_back(&link);
      return path;
    }
    const int index = static_cast<int>(edges_.size());
    edges_.push_back(edge);
    if (rows_[edge.from] < rows_[edge.to]) {
      places_[edge.from].leaving.push_back(index);
      places_[edge.to].arriving.push_back(index);
    }
    return {index};
  }

  std::vector<Edge> takeEdges() { return std::move(edges_); }

 private:
  struct Place {
    std::vector<int> leaving;
    std::vector<int> arriving;
    std::vector<const Link*> guests;  // The links that run through it.
  };

  struct Visit {
    int place;
    int edge;    // How the search got here,
    int parent;  // and from which visit.
  };

  static bool existsDuring(const Link& link, const Lifetime& life) {
    return std::ranges::any_of(link.lives, [&](const Lifetime& own) { return own.overlaps(life); });
  }

  // Links from different ports must not meet in a place, or nobody could tell them apart.
  bool isFreeFor(int place, const Link& link) const {
    if (existsDuring(link, placeLives_[place])) return false;
    const std::vector<const Link*>& guests = places_[place].guests;
    return std::ssize(guests) < kSearchBudget &&
           std::ranges::none_of(
               guests,
               [&](const Link* guest) {
                 if (guest->edge.from == link.edge.from && guest->edge.port == link.edge.port)
                   return false;
                 return std::ranges::any_of(
                     guest->lives, [&](const Lifetime& life) { return existsDuring(link, life); });
               });
  }

  // Breadth first, from one end of the link. Empty if there is no path.
  std::vector<int> search(const Link& link, bool forwards) const {
    const int goal = forwards ? link.edge.to : link.edge.from;
    std::vector<Visit> visits{{forwards ? link.edge.from : link.edge.to, -1, -1}};
    int budget = kSearchBudget;
    for (int at = 0; at < std::ssize(visits); ++at) {
      const Place& place = places_[visits[at].place];
      for (const int index : forwards ? place.leaving : place.arriving) {
        if (--budget < 0) return {};
        const Edge& edge = edges_[index];
        if (edge.from == link.edge.from && edge.port != link.edge.port) continue;
        const Visit next{forwards ? edge.to : edge.from, index, at};
        if (next.place == goal) return pathTo(next, visits, forwards);
        if (isFreeFor(next.place, link)) visits.push_back(next);
      }
    }
    return {};
  }

  static std::vector<int> pathTo(Visit visit, const std::vector<Visit>& visits, bool forwards) {
    std::vector<int> path;
    for (; visit.parent >= 0; visit = visits[visit.parent]) path.push_back(visit.edge);
    if (forwards) std::ranges::reverse(path);
    return path;
  }

  const std::vector<Lifetime>& placeLives_;
  const std::vector<int>& rows_;
  std::vector<Place> places_;
  std::vector<Edge> edges_;
};

}  // namespace

Bypasses findBypasses(const std::vector<Lifetime>& placeLives, const std::vector<Link>& links) {
  std::vector<Edge> all;
  all.reserve(links.size());
  for (const Link& link : links) all.push_back(link.edge);
  const std::vector<int> rows = assignRows(static_cast<int>(placeLives.size()), all);
  std::vector<int> byLength(links.size());
  std::iota(byLength.begin(), byLength.end(), 0);
  std::ranges::stable_sort(byLength, {},
                           [&](int i) { return rows[all[i].to] - rows[all[i].from]; });

  BypassFinder finder(placeLives, rows);
  std::vector<std::vector<int>> paths(links.size());
  for (const int i : byLength) paths[i] = finder.add(links[i]);
  return {finder.takeEdges(), std::move(paths)};
}

}  // namespace lowerdeck::drawing
