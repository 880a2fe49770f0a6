#pragma once

#include <string>
#include <vector>

#include "core/edit/edit.h"
#include "core/graph/graph.h"

// How edits find what they name.
namespace lowerdeck {

// These fail unless exactly one has the name. A tensor is also found by the name of its port.
Result<Node> findNamedNode(const Graph& graph, const std::string& name);
Result<ValueId> findNamedTensor(const Graph& graph, const std::string& name);

bool hasNodeNamed(const Graph& graph, const std::string& name);
bool hasTensorNamed(const Graph& graph, const std::string& name);

// The name under which findNamedTensor() finds a value: its port's, if it has one.
std::string tensorName(const Graph& graph, ValueId value);

// Of nodes, tensors and ports.
std::string unusedName(const Graph& graph, const std::string& wanted);

// Says which of the nodes and tensors that an edit names the graph does not have, if any.
Result<void> checkNamesExist(const Graph& graph, const Edit& edit);

// " Did you mean 'x'?" for the candidate that is only a slip away from the word, or nothing.
std::string suggestionFor(const std::string& word, const std::vector<std::string>& candidates,
                          char quote = '\'');

}  // namespace lowerdeck
