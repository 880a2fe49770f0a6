#pragma once

#include <map>
#include <stdexcept>
#include <string>
#include <vector>

#include <set>
#include "core/graph/graph.h"

namespace lowerdeck {

// Thrown by Builder when an operator refuses its operands, so that rules and spellings can chain
// calls to add(). The rewriter records it as a declined rule; a writer returns it as an error.
class OperandError : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

// Collects new nodes and values on top of a graph, and infers their types.
class Builder {
 public:
  // New nodes and values are named after `baseName`.
  Builder(const Graph& graph, std::string baseName);
  virtual ~Builder() = default;

  // These see both the graph's values and the new ones.
  const Value& value(ValueId id) const;
  const TensorType& type(ValueId id) const { return value(id).type; }
  const Shape& shape(ValueId id) const { return type(id).shape; }
  const Node* producer(ValueId id) const;  // It holds until the next node is added.
  Operands operandsOf(const ValueIds& ids) const;

  // A constant named "<base name>.<role>".
  ValueId constant(Constant constant, const std::string& role = "constant");
  ValueId int64s(const Ints& values, const std::string& role = "constant");
  ValueId int32s(const Ints& values, const std::string& role = "constant");
  ValueId scalar(double number, ElementType element = ElementType::Float32);
  // A constant value transposed or reshaped, with its name, quantization and derivation kept.
  ValueId transposedConstant(ValueId id, const Permutation& permutation);
  ValueId reshapedConstant(ValueId id, const Shape& shape);
  // The numbers that a quantized constant stands for, under its name. Any other stays as it is.
  ValueId realConstant(ValueId id);

  // Adds a node with real outputs, whatever its inputs are.
  ValueId add(const Op& op, const ValueIds& inputs) { return addMany(op, inputs, 1)[0]; }
  virtual ValueIds addMany(const Op& op, const ValueIds& inputs, int outputCount);
  // Adds a node that only moves the elements of inputs[0], so its output is quantized like them.
  ValueId addMover(const Op& op, const ValueIds& inputs);

  // A body is built like any other nodes, from a mark on, with placeholders for its inputs.
  size_t beginBody() const { return nodes_.size(); }
  ValueId placeholder(const std::string& name, TensorType type) {
    return newValue(name, std::move(type));
  }
  // Moves those nodes into a graph. What else they read is appended to `captures`.
  Graph takeBody(size_t mark, const ValueIds& inputs, const ValueIds& outputs, ValueIds& captures);
  // Adds a node whose body may have drawn further ids.
  ValueIds addWithBody(const Op& op, const ValueIds& inputs, const Graph& body,
                       const ValueIds& captures, const Types& outputs);

  // These change a value that this builder made.
  void setQuantization(ValueId id, ElementType element, QuantParams quant);
  void setQuantizationLike(ValueId id, ValueId model);  // Does nothing if `model` is real.
  void setShape(ValueId id, const TensorType& known);   // Fills in what inference could not tell.
  void setDerivation(ValueId id, Derivation derivation);
  void setName(ValueId id, std::string name);

 protected:
  ValueId newValue(std::string name, TensorType type);
  Value& ownValue(ValueId id);

  const Graph& graph_;
  std::string baseName_;
  IdCounters ids_;
  std::map<ValueId, Value> values_;
  std::vector<Node> nodes_;  // Producers before their users.

 private:
  std::set<std::string> names_;  // Of the nodes.
};

// For an operator whose types are those of its spelling.
Result<Types> typesBySpelling(const Op& op, const Operands& operands, int outputCount);

}  // namespace lowerdeck
