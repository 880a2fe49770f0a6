#include "core/onnx/function_body.h"

#include <onnx/defs/schema.h>

#include <map>

#include "core/onnx/graph_reader.h"
#include "core/ops/onnx/proto.h"

namespace lowerdeck {
namespace {

using GivenAttributes = std::map<std::string, onnx::AttributeProto>;

// Puts the call's attributes in the place of references, and drops the names of omitted inputs.
void bindCall(onnx::GraphProto& graph, const GivenAttributes& given,
              const std::set<std::string>& omitted) {
  for (onnx::NodeProto& node : *graph.mutable_node()) {
    for (std::string& input : *node.mutable_input()) {
      if (omitted.contains(input)) input.clear();
    }
    for (onnx::AttributeProto attribute : std::exchange(*node.mutable_attribute(), {})) {
      if (attribute.has_ref_attr_name()) {
        if (!given.contains(attribute.ref_attr_name())) continue;
        const std::string name = attribute.name();
        attribute = given.at(attribute.ref_attr_name());
        attribute.set_name(name);
      }
      if (attribute.has_g()) bindCall(*attribute.mutable_g(), given, omitted);
      *node.add_attribute() = attribute;
    }
  }
}

Graph attributedTo(const Graph& body, const Node& call) {
  GraphParts parts{.inputs = body.inputs(),
                   .outputs = body.outputs(),
                   .captures = body.captures(),
                   .ids = body.ids(),
                   .info = body.info()};
  for (const Value* value : body.values())
    parts.values.emplace_back(*value).name = call.name + "/" + value->name;
  for (const Node* node : body.nodes()) {
    Node& copy = parts.nodes.emplace_back(*node);
    copy.name = call.name + "/" + node->name;
    copy.sources = call.sources;
    for (Body& inner : copy.bodies)
      inner.graph = std::make_shared<const Graph>(attributedTo(*inner.graph, call));
  }
  return Graph(std::move(parts));
}

}  // namespace

Result<Graph> functionBodyOf(const Graph& graph, const Node& node) try {
  const OnnxOp& op = *node.as<OnnxOp>();
  const onnx::OpSchema* schema =
      onnx::OpSchemaRegistry::Schema(op.type, static_cast<int>(op.opset), op.domain);
  if (!schema) return fail("ONNX has no {} in opset {}.", op.type, op.opset);

  GivenAttributes given;
  for (const auto& [name, formal] : schema->attributes()) {
    if (formal.default_value.has_type()) given[name] = formal.default_value;
  }
  for (const Attribute& attribute : op.attributes)
    writeProto(attribute, given[attribute.name] = {});
  onnx::NodeProto call;
  std::vector<onnx::TypeProto> types;
  for (const auto& [name, attribute] : given) *call.add_attribute() = attribute;
  for (const ValueId id : node.outputs) call.add_output(id == ValueId::None ? "" : "given");
  for (const ValueId id : node.inputs) {
    call.add_input(id == ValueId::None ? "" : "given");
    onnx::TypeProto& type = types.emplace_back();
    if (id != ValueId::None) writeProto(graph.type(id), type);
  }

  onnx::FunctionProto function;
  if (schema->HasFunction()) {
    function = *schema->GetFunction();
  } else if (!schema->HasContextDependentFunction() ||
             !schema->BuildContextDependentFunction(onnx::FunctionBodyBuildContextImpl(call, types),
                                                    function)) {
    return fail("ONNX does not define this form of {} by other operators.", op.type);
  }

  ModelInfo info;
  for (const onnx::OperatorSetIdProto& import : function.opset_import())
    info.opsets[import.domain()] = import.version();
  info.opsets.try_emplace("", schema->since_version());
  onnx::GraphProto body;
  *body.mutable_node() = function.node();
  std::set<std::string> omitted;
  for (int i = 0; i < function.input_size(); ++i) {
    if (node.hasInput(i)) {
      body.add_input()->set_name(function.input(i));
    } else {
      omitted.insert(function.input(i));
    }
  }
  for (int i = 0; i < function.output_size(); ++i) {
    if (node.output(i) != ValueId::None) body.add_output()->set_name(function.output(i));
  }
  bindCall(body, given, omitted);
  OnnxTensorReader tensors(ByteSource(SharedBytes()), {});
  return attributedTo(TRY(transcribeGraph(body, info, tensors)), node);
} catch (const std::exception& error) {
  return fail("ONNX's definition of it fails: {}", error.what());
}

}  // namespace lowerdeck
