#include "core/onnx/onnx_writer.h"

#include <unordered_map>
#include <unordered_set>

#include "core/graph/branches.h"
#include "core/onnx/speller.h"
#include "core/onnx/unsigned_codes.h"
#include "core/onnx/weight_layout.h"
#include "core/ops/onnx/formulas.h"
#include "core/ops/onnx/proto.h"
#include "core/ops/onnx/schema.h"

namespace lowerdeck {
namespace {

constexpr int64_t kNewestRunnableOpset = 25;

// Hands out names that are unique in the whole model.
class UniqueNames {
 public:
  void reserve(const std::string& name) { next_.try_emplace(name, 1); }
  std::string make(const std::string& wanted) {
    const std::string stem = wanted.empty() ? "value" : wanted;
    std::string name = stem;
    while (!next_.try_emplace(name, 1).second) name = fmt::format("{}_{}", stem, next_[stem]++);
    return name;
  }

 private:
  std::unordered_map<std::string, int> next_;  // The next suffix to try for each taken name.
};

struct ModelWriting {
  bool keepsSourceOpset = false;
  bool isToRun = false;  // In ONNX Runtime.
  std::vector<LargeWeight> weights;
  UniqueNames valueNames;
  UniqueNames nodeNames;
};

bool hasQuantizedOperand(const Graph& graph, const Node& node) {
  const auto isQuantized = [&](ValueId id) { return id != ValueId::None && graph.type(id).quant; };
  return std::ranges::any_of(node.inputs, isQuantized) ||
         std::ranges::any_of(node.outputs, isQuantized);
}

// Whether every node is still a record of the source's opset.
bool isAtOpset(const Graph& graph, int64_t opset, bool isToRun) {
  return std::ranges::all_of(graph.nodes(), [&](const Node* node) {
    const auto* op = node->as<OnnxOp>();
    return op && (!op->domain.empty() || op->opset == opset) &&
           !hasQuantizedOperand(graph, *node) && !(isToRun && isRandom(*op)) &&
           std::ranges::all_of(node->bodies, [&](const Body& body) {
             return isAtOpset(*body.graph, opset, isToRun);
           });
  });
}

// Writes one graph or body.
class ScopeWriter {
 public:
  ScopeWriter(ModelWriting& model, const Graph& graph, onnx::GraphProto& proto)
      : model_(model), graph_(graph), proto_(proto), scope_(&proto) {}

  // For the main graph, whose ports keep their names.
  Result<void> writeMain(const std::vector<Port>& outputs) {
    isMain_ = true;
    for (const auto* ports : {&graph_.inputs(), &outputs}) {
      for (const Port& port : *ports) model_.valueNames.reserve(port.name);
    }
    return write(graph_.inputs(), outputs);
  }

 private:
  Result<void> writeBody(const std::vector<std::string>& captureNames) {
    for (size_t i = 0; i < graph_.captures().size(); ++i) {
      names_[graph_.captures()[i]] = captureNames[i];
    }
    std::vector<Port> inputs = graph_.inputs();
    std::vector<Port> outputs = graph_.outputs();
    for (auto* ports : {&inputs, &outputs}) {
      for (Port& port : *ports) port.name = model_.valueNames.make(port.name);
    }
    return write(inputs, outputs);
  }

  Result<void> write(const std::vector<Port>& inputs, const std::vector<Port>& outputs) {
    proto_.set_name(graph_.info().name.empty() ? "graph" : graph_.info().name);
    for (const Port& port : inputs) {
      names_[port.value] = port.name;
      writePort(port, *proto_.add_input());
    }
    for (const Port& port : outputs) {
      if (graph_.producer(port.value)) names_.try_emplace(port.value, port.name);
    }
    branches_.emplace(graph_, outputs);
    TRY(writeNodes(Branches::kTop));
    std::unordered_set<std::string> written;
    for (const Port& port : outputs) {
      if (nameOf(port.value) != port.name && written.insert(port.name).second) {
        addNode(OnnxOp{"Identity"}, port.name, {nameOf(port.value)}, {port.name});
      }
      onnx::ValueInfoProto& info = *proto_.add_output();
      writePort(port, info);
      // ONNX Runtime is to work the shape out for itself.
      if (model_.isToRun && isMain_ && info.type().has_tensor_type()) {
        info.mutable_type()->mutable_tensor_type()->clear_shape();
      }
    }
    return {};
  }

  void writePort(const Port& port, onnx::ValueInfoProto& info) const {
    CHECK(info.ParseFromString(port.foreign));
    info.set_name(port.name);
    TensorType type = graph_.type(port.value);
    // A runtime trusts equal names to mean equal sizes, which only the source can promise.
    if (port.foreign.empty() && !graph_.isInput(port.value)) type.dimNames.clear();
    if (type.element != ElementType::Unknown) writeProto(type, *info.mutable_type());
  }

  // Names a value, and writes it if it is a constant.
  std::string declare(const Value& value) {
    constexpr int64_t kLargeBytes = 16384;
    std::string name = model_.valueNames.make(value.name);
    if (!value.constant) return name;
    const ElementType element = value.constant.element();
    const bool isPacked = element == ElementType::Int4 || element == ElementType::UInt4;
    if (isMain_ && !isPacked && value.constant.byteSize() > kLargeBytes) {
      model_.weights.push_back({name, value.constant});
      return name;
    }
    onnx::TensorProto& proto = *proto_.add_initializer();
    writeProto(value.constant.load(), proto);
    proto.set_name(name);
    return name;
  }

  std::string nameOf(ValueId id) {
    if (id == ValueId::None) return {};
    if (!names_.contains(id)) names_[id] = declare(graph_.value(id));
    return names_[id];
  }

  template <class Name>
  static std::vector<std::string> namesOf(const ValueIds& ids, const Name& name) {
    std::vector<std::string> names;
    for (const ValueId id : ids) names.push_back(name(id));
    return names;
  }

  onnx::NodeProto& addNode(const OnnxOp& op, const std::string& name,
                           const std::vector<std::string>& inputs,
                           const std::vector<std::string>& outputs) {
    onnx::NodeProto& proto = *scope_->add_node();
    CHECK(proto.ParseFromString(op.foreign));
    proto.set_name(model_.nodeNames.make(name));
    proto.set_op_type(op.type);
    if (!op.domain.empty()) proto.set_domain(op.domain);
    proto.mutable_input()->Assign(inputs.begin(), inputs.end());
    proto.mutable_output()->Assign(outputs.begin(), outputs.end());
    for (const Attribute& attribute : op.attributes) writeProto(attribute, *proto.add_attribute());
    return proto;
  }

  static onnx::GraphProto& addBody(onnx::NodeProto& node, const std::string& name) {
    onnx::AttributeProto& attribute = *node.add_attribute();
    attribute.set_name(name);
    attribute.set_type(onnx::AttributeProto::GRAPH);
    return *attribute.mutable_g();
  }

  Result<void> writeNodes(Branches::Scope scope) {
    for (const Node* node : branches_->nodesOf(scope)) {
      TRY((node->traits().branches   ? writeIf(*node)
           : node->is(OpKind::While) ? writeWhile(*node)
                                     : writeNode(*node))
              .context("node '{}'", node->name));
    }
    return {};
  }

  Result<void> writeIf(const Node& node) {
    const auto name = [&](ValueId id) { return nameOf(id); };
    onnx::NodeProto& proto =
        addNode(OnnxOp{"If"}, node.name, {nameOf(node.input(0))}, namesOf(node.outputs, name));
    onnx::GraphProto* outer = scope_;
    for (const size_t branch : {0, 1}) {
      scope_ = &addBody(proto, branch == 0 ? "then_branch" : "else_branch");
      scope_->set_name(node.name);
      TRY(writeNodes({node.id, branch}));
      for (const ValueId id : Branches::resultsOf(node, branch)) {
        const std::string result = model_.valueNames.make(graph_.value(id).name);
        addNode(OnnxOp{"Identity"}, result, {nameOf(id)}, {result});
        writePort({.name = result, .value = id}, *scope_->add_output());
      }
    }
    scope_ = outer;
    return {};
  }

  // A Loop without a count, whose body also gets the number of the round.
  Result<void> writeWhile(const Node& node) {
    const auto name = [&](ValueId id) { return nameOf(id); };
    ValueIds inputs = node.inputs;
    inputs.insert(inputs.begin(), ValueId::None);
    onnx::GraphProto& body = addBody(
        addNode(OnnxOp{"Loop"}, node.name, namesOf(inputs, name), namesOf(node.outputs, name)),
        "body");
    onnx::ValueInfoProto& round = *body.add_input();
    round.set_name(model_.valueNames.make("round"));
    writeProto(TensorType{ElementType::Int64}, *round.mutable_type());
    return ScopeWriter(model_, *node.bodies.at(0).graph, body).writeBody({});
  }

  Result<void> writeNode(const Node& node) {
    const auto* op = node.as<OnnxOp>();
    const bool isPlain =
        op && (model_.keepsSourceOpset || !isOutdated(*op)) && !hasQuantizedOperand(graph_, node) &&
        !(model_.isToRun && (multipliesSignedCodes(graph_, node) || isRandom(*op)));
    TRY(isPlain ? writePlain(node, *op) : writeSpelled(node));
    // Unknown operators need their types written; for the others they help the reader.
    if (model_.isToRun && (!op || op->domain.empty())) return {};
    for (const ValueId output : node.outputs) {
      if (output == ValueId::None || graph_.isOutput(output) ||
          graph_.type(output).element == ElementType::Unknown) {
        continue;
      }
      writePort({.name = nameOf(output), .value = output}, *scope_->add_value_info());
    }
    return {};
  }

  Result<void> writePlain(const Node& node, const OnnxOp& op) {
    const auto name = [&](ValueId id) { return nameOf(id); };
    const std::vector<std::string> inputs = namesOf(node.inputs, name);
    const std::vector<std::string> captures = namesOf(node.captures, name);
    onnx::NodeProto& proto = addNode(op, node.name, inputs, namesOf(node.outputs, name));
    for (const Body& body : node.bodies) {
      TRY(ScopeWriter(model_, *body.graph, addBody(proto, body.attribute)).writeBody(captures));
    }
    return {};
  }

  Result<void> writeSpelled(const Node& node) {
    Speller speller(graph_, node, model_.isToRun);
    const ValueIds results = TRY(speller.spell());
    std::unordered_map<ValueId, std::string> localNames;
    for (size_t i = 0; i < results.size(); ++i) {
      if (node.outputs[i] != ValueId::None) localNames[results[i]] = nameOf(node.outputs[i]);
    }
    const auto name = [&](ValueId id) {
      if (id == ValueId::None || graph_.findValue(id)) return nameOf(id);
      if (!localNames.contains(id)) localNames[id] = declare(speller.value(id));
      return localNames[id];
    };
    // The node's name goes to the part that reads its weights or is its operator, or else to the
    // last part.
    const auto& parts = speller.nodes();
    const auto main = std::ranges::find_if(parts, [&](const Node& part) {
      return (node.hasInput(1) && part.input(1) == node.input(1)) ||
             part.op.name() == node.op.name();
    });
    for (const Node& part : parts) {
      const bool isMainPart = &part == (main != parts.end() ? &*main : &parts.back());
      const std::vector<std::string> inputs = namesOf(part.inputs, name);
      addNode(*part.as<OnnxOp>(), isMainPart ? node.name : part.name, inputs,
              namesOf(part.outputs, name));
    }
    return {};
  }

  ModelWriting& model_;
  const Graph& graph_;
  onnx::GraphProto& proto_;
  onnx::GraphProto* scope_;  // Where nodes go: into `proto_`, or a branch in it.
  std::optional<Branches> branches_;
  bool isMain_ = false;
  std::unordered_map<ValueId, std::string> names_;
};

// Opset 22 only added bfloat16 to some operators, and ONNX Runtime lacks kernels for several of
// those versions. So a graph that has nothing newer runs as opset 21.
int64_t runnableOpset(const Graph& graph, int64_t opset) {
  const auto isNewer = [](const Node* node) {
    const auto* op = node->as<OnnxOp>();
    return op && (schemaVersionOf(*op) > kModernOpset + 1 || !node->bodies.empty());
  };
  if (opset <= kModernOpset) return opset;
  return std::ranges::any_of(graph.nodes(), isNewer) ? std::min(opset, kNewestRunnableOpset)
                                                     : kModernOpset;
}

// The oldest IR version that has all element types of the opset.
int64_t irVersionFor(int64_t opset) {
  if (opset <= 18) return 8;
  if (opset <= 20) return 9;
  return std::clamp<int64_t>(opset - 12, 10, 13);
}

void writeEditedMetadata(const ModelInfo& info, onnx::ModelProto& proto) {
  auto& entries = *proto.mutable_metadata_props();
  for (const auto& [key, value] : info.metadataEdits) {
    const auto old = std::ranges::find(entries, key, &onnx::StringStringEntryProto::key);
    if (old != entries.end()) entries.erase(old);
    if (!value) continue;
    onnx::StringStringEntryProto& entry = *entries.Add();
    entry.set_key(key);
    entry.set_value(*value);
  }
}

struct WrittenModel {
  onnx::ModelProto proto;
  std::vector<LargeWeight> weights;
};

Failure tooLargeForOneFile() {
  return fail("The model is larger than the 2 GB that one ONNX file can hold.");
}

Result<WrittenModel> writeModel(const Graph& graph, const std::vector<Port>& outputs,
                                bool isToRun) {
  onnx::ModelProto proto;
  if (graph.info().format == ModelFormat::Onnx) CHECK(proto.ParseFromString(graph.info().foreign));
  writeEditedMetadata(graph.info(), proto);
  std::map<std::string, int64_t> opsets = graph.info().opsets;
  // One model has one opset. Until a step needs the modern one, the source's stays; but ONNX
  // Runtime has no kernels for the oldest.
  ModelWriting model{.keepsSourceOpset = opsets[""] >= 7 && isAtOpset(graph, opsets[""], isToRun),
                     .isToRun = isToRun};
  if (!model.keepsSourceOpset) opsets[""] = std::max(opsets[""], kModernOpset);
  if (isToRun) opsets[""] = runnableOpset(graph, opsets[""]);

  proto.set_ir_version(irVersionFor(opsets[""]));
  proto.clear_opset_import();
  for (const auto& [domain, version] : opsets) {
    onnx::OperatorSetIdProto& import = *proto.add_opset_import();
    import.set_domain(domain);
    import.set_version(version);
  }
  TRY(ScopeWriter(model, graph, *proto.mutable_graph()).writeMain(outputs));
  if (proto.ByteSizeLong() > kLargestOnnxFile) return tooLargeForOneFile();
  return WrittenModel{std::move(proto), std::move(model.weights)};
}

}  // namespace

Result<std::string> writeOnnx(const Graph& graph) {
  const ModelFiles files = TRY(layOutOnnx(graph, {}));
  if (files.data.size() > 0) return tooLargeForOneFile();
  return files.model.str();
}

Result<ModelFiles> layOutOnnx(const Graph& graph, const std::string& dataName,
                              size_t largestModel) {
  WrittenModel written = TRY(writeModel(graph, graph.outputs(), /*isToRun=*/false));
  FileContents whole = withWeightsInside(written.proto, written.weights);
  if (whole.size() <= largestModel) return ModelFiles{.model = std::move(whole)};
  return withWeightsBeside(std::move(written.proto), written.weights, dataName);
}

Result<RunnableOnnx> writeRunnableOnnx(const Graph& graph, const ValueIds& outputs,
                                       bool feedsWeights) {
  constexpr int64_t kLeastFedBytes = 1 << 16;
  RunnableOnnx runnable;
  UniqueNames names;
  for (const Port& port : graph.inputs()) runnable.inputNames.push_back(names.make(port.name));
  std::vector<Port> ports;
  for (const ValueId id : outputs) {
    ports.push_back({.name = names.make(graph.value(id).name), .value = id});
    runnable.outputNames.push_back(ports.back().name);
  }
  WrittenModel written = TRY(writeModel(graph, ports, /*isToRun=*/true));
  for (const LargeWeight& weight : written.weights) {
    if (feedsWeights && weight.constant.byteSize() >= kLeastFedBytes &&
        isFloat(weight.constant.element())) {
      onnx::ValueInfoProto& input = *written.proto.mutable_graph()->add_input();
      input.set_name(weight.name);
      writeProto(TensorType{weight.constant.element(), weight.constant.shape()},
                 *input.mutable_type());
      runnable.fedWeights.push_back({weight.name, weight.constant.load()});
      continue;
    }
    *written.proto.mutable_graph()->add_initializer() = externalRecordOf(weight, "memory", 0);
    runnable.weights.push_back({weight.name, weight.constant.load()});
  }
  runnable.model = written.proto.SerializeAsString();
  return runnable;
}

}  // namespace lowerdeck
