#pragma once

#include <set>
#include <string>

#include "core/graph/graph.h"
#include "core/graph/patch.h"

namespace lowerdeck {

// A graph while it is being edited. Unlike a rule's PatchBuilder it may change any name, type or
// port, and need not be valid in between; finish() checks the result and makes one patch of it.
class Draft {
 public:
  explicit Draft(const Graph& graph) : before_(graph), graph_(graph) {}

  const Graph& before() const { return before_; }
  // Every change replaces it, so copy what must outlast one.
  const Graph& graph() const { return graph_; }
  bool isTflite() const { return graph_.info().format == ModelFormat::Tflite; }

  void put(Node node);
  void put(Value value);
  // Also drops its outputs, unless they have become constants or inputs.
  void remove(NodeId node);
  void setInputs(std::vector<Port> ports);
  void setOutputs(std::vector<Port> ports);
  void setInfo(ModelInfo info);

  // New names get a number where they are taken.
  ValueId addValue(const std::string& name, TensorType type, Constant constant = {});
  ValueId addConstant(const std::string& name, const Tensor& tensor);
  // A node that is its own source, with one output of the type that its operator gives.
  Result<ValueId> addNode(const std::string& name, const Op& op, const ValueIds& inputs);

  // These nodes read `with` where they read `old`.
  void redirect(const std::vector<NodeId>& readers, ValueId old, ValueId with);
  // The output ports that give `old` keep their names, and give `with`.
  void redirectOutputs(ValueId old, ValueId with);

  // Removes what no output needs. Returns a sentence with a leading space, or nothing.
  std::string prune();

  // Fails if the graph has a cycle, or if a type no longer suits its reader.
  Result<Patch> finish(const std::string& subject, NodeId focus, std::string reason);

 private:
  void apply(Patch change);
  void drop(ValueId id);
  Patch difference() const;

  Graph before_;
  Graph graph_;
  IdCounters ids_ = graph_.ids();
  std::set<NodeId> changedNodes_;
  std::set<NodeId> rewiredNodes_;
  std::set<ValueId> changedValues_;
  Patch patch_;  // Only its ports and its info.
};

// The nodes that read a value, each once.
std::vector<NodeId> readersOf(const Graph& graph, ValueId value);

// These values, and all that are computed from them.
std::set<ValueId> valuesFrom(const Graph& graph, const ValueIds& first);

}  // namespace lowerdeck
