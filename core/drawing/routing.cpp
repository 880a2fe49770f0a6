#include "core/drawing/routing.h"

#include <cmath>
#include <span>
#include <utility>

namespace lowerdeck::drawing {
namespace {

constexpr double kStraightGap = 46;
constexpr double kMinBend = 22;
constexpr double kMaxBend = 140;
constexpr double kBendSlope = 0.12;
constexpr double kCornerInset = 12;   // No edge enters closer to a corner.
constexpr double kMinSideReach = 20;  // Room for a rounded corner and an arrowhead.

class Router {
 public:
  Router(const Diagram& diagram, const Weave& weave, const Placement& placement)
      : diagram_(diagram), weave_(weave), placement_(placement), x_(placement.x) {}

  Drawing run() {
    placePorts();
    crossings_.reserve(weave_.gaps.all().size());
    Drawing drawing{.rowTops = {0}, .bandTops = {-kArrowRoom}};
    for (int row = 0; row < weave_.rowCount(); ++row) {
      const std::span<const Crossing> crossings = addCrossingsBelow(row);
      rowBottoms_.push_back(drawing.rowTops.back() + rowHeight(row));
      drawing.rowTops.push_back(rowBottoms_.back() + gapHeight(crossings));
      drawing.bandTops.push_back(rowBottoms_.back() + kLabelBand);
      drawing.bandTops.push_back(drawing.rowTops.back() - kArrowRoom);
    }
    for (int i = 0; i < weave_.boxCount; ++i) {
      const Box& box = diagram_.boxes[i];
      const double top = drawing.rowTops[weave_.strands[i].first];
      drawing.rowOfBox.push_back(weave_.strands[i].first);
      drawing.boxes.push_back(
          {x_[i] - box.width / 2, top, x_[i] + box.width / 2, top + box.height});
    }
    drawing.routes.reserve(weave_.courses.size());
    for (const Course& course : weave_.courses) drawing.routes.push_back(routeOf(course, drawing));
    return drawing;
  }

 private:
  struct Port {
    double x = 0;
    double labelRoom = 0;
  };

  // How a wire gets across its gap.
  struct Crossing {
    double from = 0;
    double to = 0;
    bool sideEntry = false;  // It stays at `from`, and turns into the side of its box at `to`.
  };

  // Spreads each box's nets along its bottom, in the order of where they lead.
  void placePorts() {
    std::vector<double> heading(weave_.nets.size());
    for (const Wire& wire : weave_.gaps.all()) {
      if (!weave_.isLane(wire.upper)) heading[wire.net] = x_[wire.lower];
    }
    ports_.resize(weave_.nets.size());
    std::vector<int> nets;
    for (int next = 0; next < std::ssize(weave_.nets);) {
      const int i = weave_.nets[next].box;
      nets.clear();
      for (; next < std::ssize(weave_.nets) && weave_.nets[next].box == i; ++next) {
        if (!weave_.nets[next].sharesPort) nets.push_back(next);
      }
      std::ranges::sort(nets, {}, [&](int net) { return std::pair(heading[net], net); });
      const Box& box = diagram_.boxes[i];
      const auto count = static_cast<double>(nets.size());
      for (int k = 0; k < std::ssize(nets); ++k) {
        const double room = nets[k] == nets.back() ? box.labelWidth : box.width / count;
        ports_[nets[k]] = {x_[i] + box.width * ((k + 0.5) / count - 0.5), room};
      }
    }
    for (size_t net = 1; net < ports_.size(); ++net) {
      if (weave_.nets[net].sharesPort) ports_[net] = ports_[net - 1];
    }
  }

  std::span<const Crossing> addCrossingsBelow(int row) {
    const std::span<const Wire> wires = weave_.gaps[row];
    for (const Wire& wire : wires) {
      crossings_.push_back(
          {weave_.isLane(wire.upper) ? x_[wire.upper] : ports_[wire.net].x, x_[wire.lower]});
    }
    const std::span<Crossing> crossings = std::span(crossings_).last(wires.size());
    const auto lowerOf = [&](const Crossing* crossing) {
      return wires[crossing - crossings.data()].lower;
    };
    sorted_.clear();
    for (Crossing& crossing : crossings) sorted_.push_back(&crossing);
    std::ranges::sort(sorted_, {}, [&](const Crossing* crossing) {
      return std::pair(lowerOf(crossing), crossing->from);
    });
    for (auto begin = sorted_.begin(); begin != sorted_.end();) {
      const int strand = lowerOf(*begin);
      const auto end = std::find_if(begin, sorted_.end(), [&](const Crossing* crossing) {
        return lowerOf(crossing) != strand;
      });
      if (!weave_.isLane(strand)) enter(strand, {begin, end});
      begin = end;
    }
    return crossings;
  }

  // Chooses where the wires, given from left to right, enter a box.
  void enter(int box, std::span<Crossing*> arriving) const {
    if (arriving.size() > 1 && enterSide(box, *arriving.front(), -1))
      arriving = arriving.subspan(1);
    if (arriving.size() > 1 && enterSide(box, *arriving.back(), 1)) {
      arriving = arriving.first(arriving.size() - 1);
    }
    const double reach = std::max(diagram_.boxes[box].width / 2 - kCornerInset, 0.0);
    std::vector<Crossing*> fromLeft;
    std::vector<Crossing*> fromRight;
    double innerLeft = x_[box];
    double innerRight = x_[box];
    for (Crossing* crossing : arriving) {
      if (std::abs(crossing->from - x_[box]) > reach) {
        (crossing->from < x_[box] ? fromLeft : fromRight).push_back(crossing);
        continue;
      }
      crossing->to = crossing->from;
      innerLeft = std::min(innerLeft, crossing->to);
      innerRight = std::max(innerRight, crossing->to);
    }
    if (arriving.size() == 1) return;
    spread(fromLeft, x_[box] - diagram_.boxes[box].width / 2, innerLeft);
    spread(fromRight, innerRight, x_[box] + diagram_.boxes[box].width / 2);
  }

  static void spread(const std::vector<Crossing*>& crossings, double left, double right) {
    const double spacing = (right - left) / static_cast<double>(crossings.size() + 1);
    for (int i = 0; i < std::ssize(crossings); ++i) crossings[i]->to = left + spacing * (i + 1);
  }

  // Lets a wire run on down beside the box, if nothing stands there. `side` is -1 or 1.
  bool enterSide(int box, Crossing& crossing, int side) const {
    const double wall = x_[box] + side * diagram_.boxes[box].width / 2;
    const double reach = side * (crossing.from - wall);
    if (reach < kMinSideReach) return false;
    const int other = (side < 0 ? placement_.leftNeighbour : placement_.rightNeighbour)[box];
    if (other >= 0) {
      const double space = side * (x_[other] - wall) - weave_.strands[other].left;
      const bool ownLane = weave_.isLane(other) && x_[other] == crossing.from;
      // The other half of the space is the neighbour's.
      if (!ownLane && 2 * reach >= space) return false;
    }
    crossing = {crossing.from, wall, true};
    return true;
  }

  double rowHeight(int row) const {
    double height = 0;
    for (const int strand : weave_.starting[row]) {
      if (!weave_.isLane(strand)) height = std::max(height, diagram_.boxes[strand].height);
    }
    return height;
  }

  static double gapHeight(std::span<const Crossing> crossings) {
    double widest = 0;
    for (const Crossing& crossing : crossings) {
      if (!crossing.sideEntry) widest = std::max(widest, std::abs(crossing.to - crossing.from));
    }
    if (widest == 0) return kStraightGap;
    return kLabelBand + std::clamp(std::round(widest * kBendSlope), kMinBend, kMaxBend) +
           kArrowRoom;
  }

  Route routeOf(const Course& course, const Drawing& drawing) const {
    if (course.net < 0) return {};
    const Net& net = weave_.nets[course.net];
    const Port& port = ports_[course.net];
    Route route{.labelRoom = course.upwards ? 0 : port.labelRoom};
    route.points.reserve(net.lane < 0 ? 4 : 6);
    route.points.push_back({port.x, drawing.boxes[net.box].bottom});
    const auto moveTo = [&](int gap, double x) {
      extendRoute(route, {route.points.back().x, rowBottoms_[gap] + kLabelBand});
      extendRoute(route, {x, drawing.rowTops[gap + 1] - kArrowRoom});
    };
    for (int piece = net.lane; piece >= 0 && weave_.strands[piece].first <= course.gap;
         piece = weave_.strands[piece].next) {
      moveTo(weave_.strands[piece].first - 1, x_[piece]);
    }

    const Crossing& crossing = crossings_[weave_.gaps.beginOf(course.gap) + course.wire];
    const Rect& target = drawing.boxes[weave_.gaps[course.gap][course.wire].lower];
    if (crossing.sideEntry) {
      const double y = std::min(target.top + kSideEntryDepth, target.bottom);
      extendRoute(route, {crossing.from, y});
      extendRoute(route, {crossing.to, y});
    } else {
      moveTo(course.gap, crossing.to);
      extendRoute(route, {crossing.to, target.top});
    }
    if (course.upwards) std::ranges::reverse(route.points);
    return route;
  }

  const Diagram& diagram_;
  const Weave& weave_;
  const Placement& placement_;
  const std::vector<double>& x_;
  std::vector<Port> ports_;          // By net.
  std::vector<Crossing> crossings_;  // Like Weave::gaps.all().
  std::vector<Crossing*> sorted_;
  std::vector<double> rowBottoms_;
};

}  // namespace

void extendRoute(Route& route, Point point) {
  std::vector<Point>& points = route.points;
  const size_t count = points.size();
  if (count >= 2 && points[count - 1].x == point.x && points[count - 2].x == point.x) {
    points.back() = point;
  } else if (count == 0 || points.back() != point) {
    points.push_back(point);
  }
}

Drawing routeEdges(const Diagram& diagram, const Weave& weave, const Placement& placement) {
  Drawing drawing = Router(diagram, weave, placement).run();
  drawing.bounds = drawing.boxes.front();
  for (const Rect& box : drawing.boxes) drawing.bounds = drawing.bounds.united(box);
  for (const Route& route : drawing.routes) {
    if (!route.points.empty()) drawing.bounds = drawing.bounds.united(boundsOf(route));
  }
  return drawing;
}

}  // namespace lowerdeck::drawing
