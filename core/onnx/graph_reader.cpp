#include "core/onnx/graph_reader.h"

#include <unordered_map>
#include <unordered_set>

namespace lowerdeck {
namespace {

// What all graphs of one model share.
struct ModelReading {
  const ModelInfo& info;
  OnnxTensorReader& tensors;
  IdCounters ids;
  std::unordered_set<std::string> nodeNames;
};

Result<Attribute> readAttribute(const onnx::AttributeProto& proto, OnnxTensorReader& tensors) {
  using Kind = onnx::AttributeProto;
  const std::string& name = proto.name();
  switch (proto.type()) {
    case Kind::INT:
      return Attribute{name, proto.i()};
    case Kind::FLOAT:
      return Attribute{name, proto.f()};
    case Kind::STRING:
      return Attribute{name, proto.s()};
    case Kind::INTS:
      return Attribute{name, Ints(proto.ints().begin(), proto.ints().end())};
    case Kind::FLOATS:
      return Attribute{name, std::vector<float>(proto.floats().begin(), proto.floats().end())};
    case Kind::STRINGS:
      return Attribute{name,
                       std::vector<std::string>(proto.strings().begin(), proto.strings().end())};
    case Kind::TENSOR: {
      Constant constant = TRY(tensors.read(proto.t()));
      return Attribute{name, std::move(constant)};
    }
    case Kind::SPARSE_TENSOR:
      if (name == "sparse_value") {  // Of a Constant node, whose output is dense.
        Constant constant = TRY(tensors.read(proto.sparse_tensor()));
        return Attribute{"value", std::move(constant)};
      }
      [[fallthrough]];
    default:
      return Attribute{name, ForeignAttribute{proto.SerializeAsString()}};
  }
}

// Reads one graph. Names that it does not define are looked up in the enclosing one.
class ScopeReader {
 public:
  ScopeReader(ModelReading& model, ScopeReader* outer) : model_(model), outer_(outer) {}

  // `captured` gets the outer values that the graph reads. Bodies of one node share the list.
  Result<GraphParts> read(const onnx::GraphProto& proto, ValueIds* captured) {
    captured_ = captured;
    const size_t valueCount = proto.initializer_size() + proto.input_size() + proto.node_size();
    byName_.reserve(valueCount);
    parts_.values.reserve(valueCount);
    parts_.nodes.reserve(proto.node_size());
    TRY(readConstants(proto));
    for (const onnx::ValueInfoProto& input : proto.input()) {
      // Old files list their initializers as inputs too.
      if (!byName_.contains(input.name()))
        parts_.inputs.push_back(portOf(input, define(input.name())));
    }
    for (const onnx::NodeProto& node : proto.node()) {
      for (const std::string& output : node.output()) {
        if (!output.empty() && !byName_.contains(output)) define(output);
      }
    }
    for (const auto* infos : {&proto.input(), &proto.value_info(), &proto.output()}) {
      for (const onnx::ValueInfoProto& info : *infos) TRY(readType(info));
    }
    for (const onnx::NodeProto& node : proto.node()) {
      const std::string name = uniqueName(node);
      TRY(readNode(node, name).context("node '{}' ({})", name, node.op_type()));
    }
    for (const onnx::ValueInfoProto& output : proto.output()) {
      const Value* value = lookUp(output.name());
      if (!value) return fail("nothing provides the output '{}'.", output.name());
      parts_.outputs.push_back(portOf(output, *value));
    }
    parts_.info =
        outer_ ? ModelInfo{.name = proto.name(), .opsets = model_.info.opsets} : model_.info;
    return std::move(parts_);
  }

 private:
  Value& define(const std::string& name) {
    byName_[name] = parts_.values.size();
    return parts_.values.emplace_back(
        Value{.id = model_.ids.newValue(), .name = name, .type = TensorType::unranked()});
  }

  const Value* lookUp(const std::string& name) {
    if (const auto found = byName_.find(name); found != byName_.end()) {
      return &parts_.values[found->second];
    }
    const Value* outer = outer_ ? outer_->lookUp(name) : nullptr;
    if (!outer) return nullptr;
    Value& capture = define(name);
    capture.type = outer->type;
    const size_t slot = std::ranges::find(*captured_, outer->id) - captured_->begin();
    if (slot == captured_->size()) captured_->push_back(outer->id);
    parts_.captures.resize(captured_->size(), ValueId::None);
    parts_.captures[slot] = capture.id;
    return &capture;
  }

  Result<void> readConstants(const onnx::GraphProto& proto) {
    const auto add = [&](const std::string& name, Result<Constant> read) -> Result<void> {
      const Constant constant = TRY(std::move(read).context("initializer '{}'", name));
      Value& value = define(name);
      value.type = {constant.element(), constant.shape()};
      value.constant = constant;
      return {};
    };
    for (const auto& dense : proto.initializer())
      TRY(add(dense.name(), model_.tensors.read(dense)));
    for (const auto& sparse : proto.sparse_initializer()) {
      TRY(add(sparse.values().name(), model_.tensors.read(sparse)));
    }
    return {};
  }

  Result<void> readType(const onnx::ValueInfoProto& info) {
    const auto found = byName_.find(info.name());
    if (found == byName_.end() || parts_.values[found->second].constant) return {};
    TensorType& type = parts_.values[found->second].type;
    type = refined(typeFromProto(info.type()), type);
    if (type.hasStaticShape()) {
      TRY(checkedElementCount(type.shape).context("tensor '{}'", info.name()));
    }
    return {};
  }

  static Port portOf(const onnx::ValueInfoProto& info, const Value& value) {
    return {.name = info.name(), .value = value.id, .foreign = info.SerializeAsString()};
  }

  // Recipes and reports address nodes by name, so each needs its own.
  std::string uniqueName(const onnx::NodeProto& proto) {
    std::string name = proto.name();
    const std::string& stem = name.empty() ? proto.op_type() : proto.name();
    for (int32_t number = model_.ids.nodes;
         name.empty() || !model_.nodeNames.insert(name).second;) {
      name = fmt::format("{}_{}", stem, number++);
    }
    return name;
  }

  Result<void> readNode(const onnx::NodeProto& proto, const std::string& name) {
    OnnxOp op{.type = proto.op_type(), .domain = proto.domain() == "ai.onnx" ? "" : proto.domain()};
    const auto opset = model_.info.opsets.find(op.domain);
    if (opset == model_.info.opsets.end()) {
      return fail("the model imports no opset for its domain '{}'.", op.domain);
    }
    op.opset = opset->second;
    onnx::NodeProto notes;
    if (proto.has_doc_string()) notes.set_doc_string(proto.doc_string());
    *notes.mutable_metadata_props() = proto.metadata_props();
    op.foreign = notes.SerializeAsString();
    for (const onnx::AttributeProto& attribute : proto.attribute()) {
      if (attribute.has_g()) continue;
      op.attributes.push_back(TRY(
          readAttribute(attribute, model_.tensors).context("attribute '{}'", attribute.name())));
    }

    const NodeId id = model_.ids.newNode();
    Node node{.id = id,
              .name = name,
              .op = std::move(op),
              .sources = {id},
              .position = static_cast<int32_t>(id)};
    node.inputs = TRY(readOperands(proto.input()));
    node.outputs = TRY(readOperands(proto.output()));
    TRY(readBodies(proto, node));
    parts_.nodes.push_back(std::move(node));
    return {};
  }

  Result<ValueIds> readOperands(const google::protobuf::RepeatedPtrField<std::string>& names) {
    ValueIds ids;
    for (const std::string& name : names) {
      const Value* value = name.empty() ? nullptr : lookUp(name);
      if (!name.empty() && !value) {
        return fail("it reads '{}', which no node, input or initializer provides.", name);
      }
      ids.push_back(value ? value->id : ValueId::None);
    }
    while (!ids.empty() && ids.back() == ValueId::None) ids.pop_back();
    return ids;
  }

  Result<void> readBodies(const onnx::NodeProto& proto, Node& node) {
    for (const onnx::AttributeProto& attribute : proto.attribute()) {
      if (!attribute.has_g()) continue;
      GraphParts parts = TRY(ScopeReader(model_, this)
                                 .read(attribute.g(), &node.captures)
                                 .context("{}", attribute.name()));
      parts.ids = model_.ids;
      const auto body = std::make_shared<const Graph>(std::move(parts));
      TRY(validate(*body).context("{}", attribute.name()));
      node.bodies.push_back({attribute.name(), body});
    }
    return {};
  }

  ModelReading& model_;
  ScopeReader* outer_;
  ValueIds* captured_ = nullptr;
  GraphParts parts_;
  std::unordered_map<std::string, size_t> byName_;  // Indices into parts_.values.
};

}  // namespace

Result<Graph> transcribeGraph(const onnx::GraphProto& proto, const ModelInfo& info,
                              OnnxTensorReader& tensors) {
  ModelReading model{info, tensors};
  GraphParts parts = TRY(ScopeReader(model, nullptr).read(proto, nullptr));
  parts.ids = model.ids;
  Graph graph(std::move(parts));
  TRY(validate(graph));
  return graph;
}

}  // namespace lowerdeck
