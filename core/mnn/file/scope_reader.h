#pragma once

#include <set>

#include "core/mnn/file/arrays.h"
#include "core/mnn/file/int8_plan.h"
#include "core/ops/onnx/onnx_op.h"

namespace lowerdeck::mnn {

// What the main graph and all subgraphs of one file share.
struct FileReading {
  const schema::Net& net;
  ExternalData external;
  IdCounters ids;
  std::set<std::string> nodeNames;
  std::vector<std::string> openSubgraphs;
};

// A value, and the format that it is tagged with.
struct Tagged {
  ValueId value = ValueId::None;
  Format format = Format::NCHW;
};

using Records = flatbuffers::Vector<flatbuffers::Offset<schema::Op>>;
using Names = flatbuffers::Vector<flatbuffers::Offset<flatbuffers::String>>;
using Descriptions = flatbuffers::Vector<flatbuffers::Offset<schema::TensorDescribe>>;

// Reads the main graph or one subgraph.
class ScopeReader {
 public:
  ScopeReader(FileReading& file, const Names* names);

  // An Input operator whose tensor is not bound yet becomes an input of the graph.
  Result<void> read(const Records* records, const Descriptions* descriptions);
  Result<Tagged> tensor(int32_t index) const;
  Result<int32_t> indexOf(const std::string& name) const;
  Result<void> addOutput(int32_t index);
  std::vector<int32_t> unreadTensors() const;
  GraphParts& parts() { return parts_; }

 private:
  // subgraphs.cpp
  Result<void> readIf(const schema::OpT& record);
  Result<void> readWhile(const schema::OpT& record);
  Result<const schema::SubGraphProto*> enter(const std::string& subgraph);
  Result<Body> leave(std::string attribute, ScopeReader& inner);
  Result<ValueId> addOnnx(OnnxOp op, const ValueIds& inputs);
  Result<ValueId> addScalar(ValueId number, ElementType to);

  Result<void> readRecord(schema::OpT& record, const void* table);
  Result<void> readOperator(schema::OpT& record, const void* table);
  Result<Types> convertOperands(Operator& op, const schema::OpT& record, ValueIds& inputs,
                                size_t firstArray);
  ValueId converted(ValueId id, const QuantParams* codes);
  Result<void> define(int32_t index, ValueId value, Format format);
  Node& addNode(const std::string& name, Op op, ValueIds inputs, const Types& types);
  ValueId addValue(Value value);
  const Value& value(ValueId id) const { return parts_.values[places_.at(id)]; }
  Operands operandsOf(const ValueIds& ids) const;
  std::string nameOf(int32_t index) const;

  FileReading& file_;
  std::vector<std::string> names_;
  GraphParts parts_;
  std::map<ValueId, size_t> places_;  // In parts_.values.
  std::map<int32_t, Tagged> tensors_;
  std::vector<int32_t> computed_;
  std::set<int32_t> read_;
  TensorScales scales_;
  std::map<ValueId, ValueId> converted_;
};

}  // namespace lowerdeck::mnn
