#pragma once

#include <vector>

#include "core/drawing/history_layout.h"

namespace lowerdeck::drawing {

// An edge between two places, and the states in which it exists.
struct Link {
  Edge edge;
  std::vector<Lifetime> lives;
};

struct Bypasses {
  std::vector<Edge> edges;              // The links that need room of their own.
  std::vector<std::vector<int>> paths;  // By link: the entries of `edges` that it runs along.
};

// Finds the links that can follow other links through places that are empty whenever they exist:
// a -> c follows a -> b -> c once b is gone.
Bypasses findBypasses(const std::vector<Lifetime>& placeLives, const std::vector<Link>& links);

}  // namespace lowerdeck::drawing
