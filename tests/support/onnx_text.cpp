#include <onnx/defs/parser.h>

#include "core/ops/onnx/proto.h"
#include "tests/support/graphs.h"

namespace lowerdeck::test {
namespace {

void nameNodes(onnx::GraphProto& graph) {
  for (onnx::NodeProto& node : *graph.mutable_node()) {
    if (node.name().empty()) node.set_name(node.output(0));
    for (onnx::AttributeProto& attribute : *node.mutable_attribute()) {
      if (attribute.has_g()) nameNodes(*attribute.mutable_g());
    }
  }
}

}  // namespace

std::string onnxBytesFromText(const std::string& text) {
  const bool hasHeader = text.at(text.find_first_not_of(" \n")) == '<';
  const std::string whole =
      hasHeader ? text : R"(<ir_version: 10, opset_import: ["" : 21]>)" + text;
  onnx::ModelProto model;
  if (const auto status = onnx::OnnxParser(whole.c_str()).Parse(model); !status.IsOK()) {
    throw std::runtime_error(status.ErrorMessage());
  }
  onnx::GraphProto& graph = *model.mutable_graph();
  nameNodes(graph);
  for (int i = graph.input_size() - 1; i >= 0; --i) {
    const std::string name = graph.input(i).name();
    if (!name.starts_with("w_") && !name.starts_with("p_")) continue;
    const TensorType type = typeFromProto(graph.input(i).type());
    const float low = name[0] == 'w' ? -1.0F : 0.5F;
    const float high = name[0] == 'w' ? 1.0F : 1.5F;
    onnx::TensorProto& initializer = *graph.add_initializer();
    writeProto(cast(seededFloats(type.shape, 100 + i, low, high), type.element), initializer);
    initializer.set_name(name);
    graph.mutable_input()->DeleteSubrange(i, 1);
  }
  return model.SerializeAsString();
}

}  // namespace lowerdeck::test
