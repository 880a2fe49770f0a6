#pragma once

#include <map>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "core/base/persistent_table.h"
#include "core/graph/node.h"
#include "core/graph/reader_list.h"

namespace lowerdeck {

struct Patch;

enum class ModelFormat { Onnx, Tflite, Mnn };

// Which graph of a file is read, and how.
struct ModelView {
  std::string signature;        // Empty for the first.
  bool keepsFreeBatch = false;  // Otherwise a file that has no other free size is read at its own.

  bool operator==(const ModelView&) const = default;
};

// What a file says about itself.
struct ModelInfo {
  ModelFormat format = ModelFormat::Onnx;
  std::string name;
  std::string producer;
  std::map<std::string, int64_t> opsets;  // By domain; ONNX's own is "".
  std::vector<Property> metadata;
  std::string foreign;  // The rest of the file's header, in its own format.
  // Entries that the user set or removed, which files of either format get.
  std::map<std::string, std::optional<std::string>> metadataEdits;
  std::vector<std::filesystem::path> dataFiles;  // Those beside it that hold its weights.
  SharedBytes file;                              // A backend's file, whole, in place of `foreign`.
  ModelView view;
};

// Everything in a graph, as a reader collects it.
struct GraphParts {
  std::vector<Node> nodes;  // In any order.
  std::vector<Value> values;
  std::vector<Port> inputs;
  std::vector<Port> outputs;
  ValueIds captures;
  IdCounters ids;
  ModelInfo info;
};

// An immutable dataflow graph. Copies are cheap and can be read from any thread. References to
// nodes and values stay valid for as long as some graph or patch holds them.
class Graph {
 public:
  Graph();
  // Takes the parts as they are; see validate().
  explicit Graph(GraphParts parts);

  [[nodiscard]] Graph apply(const Patch& patch) const;
  // Becomes apply(patch). It copies only what other graphs share with this one.
  void advance(const Patch& patch);

  const Node& node(NodeId id) const;
  const Node* findNode(NodeId id) const { return nodes_.find(id); }
  NodePtr shareNode(NodeId id) const { return nodes_.share(id); }
  int64_t nodeCount() const { return nodes_.size(); }
  std::vector<const Node*> nodes() const;  // In id order.
  // Producers before their users. Nodes on a cycle are left out.
  std::vector<const Node*> executionOrder() const;

  const Value& value(ValueId id) const;
  const Value* findValue(ValueId id) const { return values_.find(id); }
  int64_t valueCount() const { return values_.size(); }
  std::vector<const Value*> values() const;  // In id order.
  const TensorType& type(ValueId id) const { return value(id).type; }
  const Shape& shape(ValueId id) const { return type(id).shape; }
  // Tests false unless the value is a constant. ValueId::None is allowed.
  Constant constant(ValueId id) const;
  Operands operands(const Node& node) const;
  OpDescription describe(const Node& node) const { return node.op.describe(operands(node)); }

  // Null for inputs, constants and ValueId::None.
  const Node* producer(ValueId id) const;
  // Null as well if its operator is not a T.
  template <class T>
  const Node* producer(ValueId id) const {
    const Node* node = producer(id);
    return node && node->as<T>() ? node : nullptr;
  }
  const Node* producer(ValueId id, OpKind kind) const {
    const Node* node = producer(id);
    return node && node->is(kind) ? node : nullptr;
  }
  // One entry for each read, so a node that reads the value twice is listed twice.
  std::span<const NodeId> users(ValueId id) const;
  // Reads by nodes and by output ports.
  int64_t useCount(ValueId id) const;
  // The node that makes the value's only use, or null.
  const Node* soleUser(ValueId id) const;

  const std::vector<Port>& inputs() const { return *inputs_; }
  const std::vector<Port>& outputs() const { return *outputs_; }
  bool isInput(ValueId id) const;
  bool isOutput(ValueId id) const { return !outputsWith(id).empty(); }
  // The indices of the output ports that give the value, in no order.
  std::span<const size_t> outputsWith(ValueId id) const;
  const ValueIds& captures() const { return captures_; }

  const ModelInfo& info() const { return *info_; }
  IdCounters ids() const { return ids_; }

 private:
  struct Links {
    NodeId producer = NodeId::None;
    int32_t inputCount = 0;  // Of ports.
    ReaderList users;
    std::vector<size_t> outputs;
  };
  struct Order;

  void changePorts(const Patch& patch);
  std::vector<const Node*> sortedNodes() const;

  PersistentTable<NodeId, Node> nodes_;
  PersistentTable<ValueId, Value> values_;
  PersistentTable<ValueId, Links> links_;
  std::shared_ptr<const std::vector<Port>> inputs_;
  std::shared_ptr<const std::vector<Port>> outputs_;
  ValueIds captures_;
  std::shared_ptr<const ModelInfo> info_;
  IdCounters ids_;
  std::shared_ptr<Order> order_;  // Worked out when it is first asked for.
};

// Whether some value has a free dimension, or no known rank.
bool hasFreeShapes(const Graph& graph);

// Every value that is read has exactly one source, and there is no cycle.
Result<void> validate(const Graph& graph);

// A graph of only these nodes, with the same ids, that gives `outputs`. The values that they need
// from elsewhere, other than constants, become its inputs, in id order.
Graph extractRegion(const Graph& graph, std::span<const NodeId> nodes, const ValueIds& outputs);

}  // namespace lowerdeck
