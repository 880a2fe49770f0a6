#pragma once

#include <vector>

#include "core/diff/change.h"
#include "core/diff/outline.h"

namespace lowerdeck {

// By name. Properties that share a name count as one list.
std::vector<Change> propertyChanges(const std::vector<Property>& first,
                                    const std::vector<Property>& second);

// Those of two nodes, also where the difference does not show in their descriptions.
std::vector<Change> attributeChanges(const Graph& firstGraph, const OutlineVertex& first,
                                     const Graph& secondGraph, const OutlineVertex& second);

}  // namespace lowerdeck
