#include "core/tflite/file/subgraph_writer.h"
#include <algorithm>
#include <limits>
#include <map>
#include <unordered_map>
#include <unordered_set>
#include "core/base/option_text.h"
#include "core/graph/branches.h"
#include "core/tensor/quantize.h"
#include "core/tensor/real_constant.h"
#include "core/tflite/file/buffer_table.h"
#include "core/tflite/file/operator_version.h"
#include "core/tflite/file/options_reader.h"
#include "core/tflite/file/options_writer.h"
#include "core/tflite/file/source_file.h"
#include "core/tflite/file/tensor_reader.h"
#include "core/tflite/file/tensor_types.h"
#include "core/tflite/ops/control_flow.h"
#include "core/tflite/ops/lstm.h"
#include "core/tflite/ops/opaque.h"
#include "core/tflite/ops/shape_of.h"

namespace lowerdeck {
namespace {

using schema::BuiltinOperator;

class SubgraphWriter {
 public:
  // `source` is the file that the outermost graph came from.
  SubgraphWriter(TfliteWriting& writing, const Graph& graph,
                 const std::optional<SourceFile>& source)
      : writing_(writing), graph_(graph), source_(source), branches_(graph, graph.outputs()) {}

  Result<std::unordered_map<ValueId, int32_t>> writeMain(uint32_t index) {
    std::array<ValueIds, 2> ports;
    for (const size_t side : {0, 1}) {
      for (const Port& port : side == 0 ? graph_.inputs() : graph_.outputs()) {
        if (port.variable) continue;
        ports[side].push_back(port.value);
        portNames_.try_emplace(port.value, port.name);
        takenNames_.insert(port.name);
      }
    }
    const std::vector<int32_t> inputs = TRY(indicesOf(ports[0]));
    TRY(readVariables());
    TRY(addOperators(Branches::kTop));
    for (const Port& port : graph_.outputs()) {
      if (port.variable)
        addPlainOperator(BuiltinOperator::ASSIGN_VARIABLE,
                         {TRY(handleOf(port)), TRY(indicesOf({port.value}))[0]}, {});
    }
    const auto subgraph = finish(inputs, TRY(indicesOf(ports[1])), "main");
    writing_.subgraphs[index] = subgraph;
    return tensorIndices_;
  }

 private:
  flatbuffers::Offset<schema::SubGraph> finish(const std::vector<int32_t>& inputs,
                                               const std::vector<int32_t>& outputs,
                                               const char* name) {
    return schema::CreateSubGraphDirect(file_, &tensors_, &inputs, &outputs, &operators_, name);
  }

  int32_t append(flatbuffers::Offset<schema::SubGraph> subgraph) {
    writing_.subgraphs.push_back(subgraph);
    return static_cast<int32_t>(writing_.subgraphs.size()) - 1;
  }

  Result<void> addOperators(Branches::Scope scope) {
    for (const Node* node : branches_.nodesOf(scope)) {
      TRY((node->as<tfl::If>()      ? addIf(*node)
           : node->as<tfl::While>() ? addWhile(*node)
                                    : addOperator(*node))
              .context("node '{}'", node->name));
    }
    return {};
  }

  // Its options, if it has a tag, are the indices of subgraphs.
  void addPlainOperator(BuiltinOperator kind, const std::vector<int32_t>& inputs,
                        const std::vector<int32_t>& outputs, int tag = 0,
                        const std::vector<int32_t>& subgraphs = {}) {
    flatbuffers::Offset<void> options;
    if (tag != 0) {
      const flatbuffers::uoffset_t start = file_.StartTable();
      for (flatbuffers::voffset_t slot = 0; const int32_t index : subgraphs)
        file_.AddElement(flatbuffers::FieldIndexToOffset(slot++), index, 0);
      options = file_.EndTable(start);
    }
    operators_.push_back(
        schema::CreateOperatorDirect(file_, codeIndexOf(kind, "", 1), &inputs, &outputs,
                                     static_cast<schema::BuiltinOptions>(tag), options));
  }

  // The runtime wants each result of a subgraph from an operator, and in a tensor of its own. An
  // input may be handed on at its own place.
  Result<int32_t> writeCalled(Branches::Scope scope, const ValueIds& inputs,
                              const ValueIds& results, bool handsOn, const char* name) {
    const std::vector<int32_t> taken = TRY(indicesOf(inputs));
    TRY(addOperators(scope));
    std::vector<int32_t> given = TRY(indicesOf(results));
    for (size_t i = 0; i < given.size(); ++i) {
      const bool isInput = std::ranges::count(taken, given[i]) > 0;
      const bool isShared = isInput || graph_.constant(results[i]) ||
                            std::ranges::count(std::span(given).first(i), given[i]) > 0;
      if (!isShared || (handsOn && given[i] == taken[i])) continue;
      const TensorType& type = graph_.type(results[i]);
      const int32_t sizes =
          TRY(addTensor({.name = "shape", .type = {ElementType::Int32, {type.rank()}}}));
      const int32_t copy = TRY(addTensor({.name = graph_.value(results[i]).name, .type = type}));
      const flatbuffers::uoffset_t start = file_.StartTable();
      file_.AddElement(flatbuffers::FieldIndexToOffset(0),
                       static_cast<int8_t>(schema::TensorType::INT32), int8_t{0});
      const flatbuffers::Offset<void> options = file_.EndTable(start);
      const std::vector data{given[i]};
      const std::vector shape{sizes};
      operators_.push_back(schema::CreateOperatorDirect(
          file_, codeIndexOf(BuiltinOperator::SHAPE, "", 1), &data, &shape,
          static_cast<schema::BuiltinOptions>(tfl::ShapeOf::options().tag), options));
      addPlainOperator(BuiltinOperator::RESHAPE, {std::exchange(given[i], copy), sizes}, {copy});
    }
    return append(finish(taken, given, name));
  }

  Result<void> addIf(const Node& node) {
    ValueIds captures = branches_.capturesOf(node);
    std::vector<int32_t> subgraphs;
    for (const size_t branch : {0, 1}) {
      subgraphs.push_back(
          TRY(SubgraphWriter(writing_, graph_, source_)
                  .writeCalled({node.id, branch}, captures, Branches::resultsOf(node, branch),
                               false, branch == 0 ? "then" : "else")));
    }
    captures.insert(captures.begin(), node.input(0));
    const std::vector<int32_t> inputs = TRY(indicesOf(captures));
    addPlainOperator(BuiltinOperator::IF, inputs, TRY(indicesOf(node.outputs)),
                     tfl::If::kOptionsTag, subgraphs);
    return {};
  }

  // It carries its condition too, which the first subgraph only hands on.
  Result<void> addWhile(const Node& node) {
    const Graph& body = *node.bodies.at(0).graph;
    std::array<ValueIds, 2> ports;
    for (const Port& port : body.inputs()) ports[0].push_back(port.value);
    for (const Port& port : body.outputs()) ports[1].push_back(port.value);
    SubgraphWriter condition(writing_, body, source_);
    const std::vector<int32_t> carried = TRY(condition.indicesOf(ports[0]));
    const std::vector subgraphs{
        append(condition.finish(carried, {carried[0]}, "condition")),
        TRY(SubgraphWriter(writing_, body, source_)
                .writeCalled(Branches::kTop, ports[0], ports[1], true, "body"))};
    const std::vector<int32_t> inputs = TRY(indicesOf(node.inputs));
    std::vector<int32_t> outputs = TRY(indicesOf(node.outputs));
    outputs.insert(
        outputs.begin(),
        TRY(addTensor({.name = node.name + ".condition", .type = graph_.type(node.input(0))})));
    addPlainOperator(BuiltinOperator::WHILE, inputs, outputs, tfl::While::kOptionsTag, subgraphs);
    return {};
  }

  Result<int32_t> handleOf(const Port& port) {
    const std::string& name = port.variable->name;
    const TensorType& type = graph_.type(port.value);
    if (const TensorType& other = writing_.variables.try_emplace(name, type).first->second;
        other.element != type.element || other.quant != type.quant)
      return fail("the variable '{}' would be stored in two ways. Give {}.", name,
                  optionText("io-type", "float"));
    if (handles_.contains(name)) return handles_.at(name);
    const std::vector handle{static_cast<int32_t>(tensors_.size())};
    const std::vector<int32_t> none;
    tensors_.push_back(schema::CreateTensorDirect(file_, &none, schema::TensorType::RESOURCE, 0,
                                                  (name + ".handle").c_str()));
    const auto container = file_.CreateString("");
    const auto shared = file_.CreateString(name);
    const flatbuffers::uoffset_t start = file_.StartTable();
    file_.AddOffset(flatbuffers::FieldIndexToOffset(0), container);
    file_.AddOffset(flatbuffers::FieldIndexToOffset(1), shared);
    const flatbuffers::Offset<void> options = file_.EndTable(start);
    operators_.push_back(schema::CreateOperatorDirect(
        file_, codeIndexOf(BuiltinOperator::VAR_HANDLE, "", 1), &none, &handle,
        static_cast<schema::BuiltinOptions>(kVarHandleOptionsTag), options));
    return handles_[name] = handle[0];
  }

  // The runtime remembers for each subgraph that it was called once. So signatures that share
  // variables must share that subgraph, or the second would reset them.
  Result<void> readVariables() {
    SubgraphWriter once(writing_, graph_, source_);
    for (const Port& port : graph_.outputs()) {
      if (!port.variable || !port.variable->initial ||
          writing_.variables.contains(port.variable->name))
        continue;
      TensorType type = graph_.type(port.value);
      type.shape = port.variable->initial.shape();
      const Tensor real = port.variable->initial.load();
      const Value initial{.name = port.variable->name + ".initial",
                          .type = type,
                          .constant = type.quant ? storedValues(real, type) : real};
      once.addPlainOperator(BuiltinOperator::ASSIGN_VARIABLE,
                            {TRY(once.handleOf(port)), TRY(once.addTensor(initial))}, {});
    }
    if (!once.operators_.empty())
      writing_.initializers.push_back(append(once.finish({}, {}, "initial values")));
    for (const int32_t index : writing_.initializers)
      addPlainOperator(BuiltinOperator::CALL_ONCE, {}, {}, kCallOnceOptionsTag, {index});
    for (const Port& port : graph_.inputs()) {
      if (port.variable)
        addPlainOperator(BuiltinOperator::READ_VARIABLE, {TRY(handleOf(port))},
                         TRY(indicesOf({port.value})));
    }
    return {};
  }

  Result<void> addOperator(const Node& node) {
    const std::optional<tfl::Builtin> builtin = tfl::builtinOf(node.op);
    if (const auto* opaque = node.as<tfl::Opaque>(); opaque && source_) {
      if (opaque->type == "ethos-u")
        return fail("a file that Vela has compiled can be kept only as it is.");
      return copyOperator(source_->recordOf(*opaque), node);
    }
    // DENSIFY needs a sparse tensor, and ours are dense.
    if (!builtin || builtin == tfl::Builtin::DENSIFY) {
      return fail("{} cannot be written to a .tflite.", node.op.name());
    }
    const auto* lstm = node.as<tfl::SequenceLstm>();
    const std::vector<int32_t> intermediates =
        lstm ? TRY(addStateOf(*lstm, node)) : std::vector<int32_t>();
    const std::vector<int32_t> inputs = TRY(indicesOf(node.inputs));
    const std::vector<int32_t> outputs = TRY(indicesOf(node.outputs));
    const uint32_t code =
        codeIndexOf(*builtin, nameOf(*builtin), operatorVersionOf(*builtin, graph_, node));
    const WrittenOptions options =
        writeOptions(file_, *builtin, graph_, node, writing_.dialect.mediaTek);
    const auto inputList = file_.CreateVector(inputs);
    const auto outputList = file_.CreateVector(outputs);
    const auto intermediateList = lstm ? file_.CreateVector(intermediates) : 0;
    operators_.push_back(schema::CreateOperator(file_, code, inputList, outputList, options.type,
                                                options.table, options.custom, 0, {},
                                                intermediateList));
    return {};
  }

  Result<void> copyOperator(const schema::Operator& record, const Node& node) {
    ValueIds extras;
    for (const int32_t index : elementsOf<int32_t>(record.intermediates())) {
      if (!graph_.findValue(ValueId{index}) ||
          node.as<tfl::Opaque>()->subgraph != source_->mainIndex())
        return fail("its intermediate tensor {} is missing.", index);
      extras.push_back(ValueId{index});
    }
    const auto inputs = file_.CreateVector(TRY(indicesOf(node.inputs)));
    const auto outputs = file_.CreateVector(TRY(indicesOf(node.outputs)));
    const auto intermediates = file_.CreateVector(TRY(indicesOf(extras)));
    const auto mutating =
        file_.CreateVector(elementsOf<uint8_t>(record.mutating_variable_inputs()));
    const schema::OperatorCode& code =
        *source_->model().operator_codes()->Get(record.opcode_index());
    const uint32_t index =
        codeIndexOf(operatorIn(code), flatbuffers::GetString(code.custom_code()), code.version());
    const WrittenOptions options = TRY(source_->copyOptions(record, file_));
    operators_.push_back(schema::CreateOperator(
        file_, index, inputs, outputs, options.type, options.table, options.custom,
        record.custom_options_format(), mutating, intermediates));
    return {};
  }

  // Writes the variables and the intermediates, and gives the indices of the latter.
  Result<std::vector<int32_t>> addStateOf(const tfl::SequenceLstm& lstm, const Node& node) {
    for (const size_t state : {lstm.kHiddenState, lstm.kCellState}) {
      const Value& value = graph_.value(node.input(state));
      if (tensorIndices_.contains(value.id)) continue;
      tensorIndices_[value.id] = TRY(addTensor(value, /*isVariable=*/true));
    }
    std::vector<int32_t> indices;
    for (const TensorType& type : lstm.intermediates) {
      indices.push_back(TRY(addTensor({.name = node.name + ".intermediate", .type = type})));
    }
    return indices;
  }

  // Only a custom operator's name is written.
  uint32_t codeIndexOf(schema::BuiltinOperator code, const std::string& type, int version) {
    const auto [entry, isNew] =
        writing_.codeIndices.try_emplace({code, type, version}, writing_.codes.size());
    if (isNew) {
      const auto oldCode =
          std::min(code, schema::BuiltinOperator::PLACEHOLDER_FOR_GREATER_OP_CODES);
      const auto name = code == schema::BuiltinOperator::CUSTOM ? file_.CreateString(type) : 0;
      writing_.codes.push_back(
          schema::CreateOperatorCode(file_, static_cast<int8_t>(oldCode), name, version, code));
    }
    return entry->second;
  }

  // Writes the tensors that are not in the file yet.
  Result<std::vector<int32_t>> indicesOf(const ValueIds& ids) {
    std::vector<int32_t> indices;
    for (const ValueId id : ids) {
      if (!tensorIndices_.contains(id)) {
        tensorIndices_[id] =
            TRY(addTensor(graph_.value(id)).context("tensor '{}'", graph_.value(id).name));
      }
      indices.push_back(tensorIndices_.at(id));
    }
    return indices;
  }

  Result<int32_t> addTensor(const Value& value, bool isVariable = false) {
    const TensorType& type = value.type;
    const std::optional<schema::TensorType> element = fileTypeOf(type.element);
    if (!element || sizeOf(type.element) == 0) {
      return fail("{} cannot be written to a .tflite.", nameOf(type.element));
    }
    if (!type.ranked) return fail("its rank is not known.");
    Shape least = type.shape;
    std::ranges::replace(least, kFreeDim, 1);
    if (TRY(checkedElementCount(least)) > std::numeric_limits<int32_t>::max()) {
      return fail("{} is more elements than TFLite can count.", shapeText(type.shape));
    }

    const schema::Tensor* original = source_ ? source_->tensor(value.id) : nullptr;
    isVariable = isVariable || (original && original->is_variable());
    const bool hasRank = !original || original->has_rank() || type.rank() > 0;
    const uint32_t buffer =
        value.constant && !isVariable ? writing_.buffers.add(value.constant) : 0;
    const auto listOf = [&](const Shape& sizes) {
      return file_.CreateVector(std::vector<int32_t>(sizes.begin(), sizes.end()));
    };
    const auto shape = listOf(least);
    const auto signature = hasFreeShapes_ && !value.constant ? listOf(type.shape) : 0;
    const auto name = file_.CreateString(uniqueNameOf(value));
    const auto quantization =
        type.quant && type.quant->inBlocks() ? TRY(blocksOf(value)) : quantizationOf(value);
    tensors_.push_back(schema::CreateTensor(file_, shape, *element, buffer, name, quantization,
                                            isVariable, {}, signature, hasRank));
    return static_cast<int32_t>(tensors_.size()) - 1;
  }

  Result<flatbuffers::Offset<schema::QuantizationParameters>> blocksOf(const Value& value) {
    const QuantParams& quant = *value.type.quant;
    if (value.type.rank() != 2 || quant.block[0] != 1 || areAsymmetric(value.type) ||
        !quant.offsets.empty())
      return fail("TFLite's blocks cut the rows of a matrix, and are symmetric.");
    const Shape grid{value.type.shape[0], value.type.shape[1] / quant.block[1]};
    const int32_t scales =
        TRY(addTensor({.name = value.name + ".scales",
                       .type = {ElementType::Float16, grid},
                       .constant = cast(Tensor::of(grid, quant.scales), ElementType::Float16)}));
    const auto blocks = schema::CreateBlockwiseQuantization(file_, scales, -1,
                                                            static_cast<int32_t>(quant.block[1]));
    return schema::CreateQuantizationParameters(
        file_, {}, {}, {}, {}, schema::QuantizationDetails::BlockwiseQuantization, blocks.Union());
  }

  flatbuffers::Offset<schema::QuantizationParameters> quantizationOf(const Value& value) {
    const TensorType& type = value.type;
    if (!type.quant) return {};
    const auto axis = static_cast<int32_t>(type.quant->perChannel() ? type.quant->axis : 0);
    // The real numbers that each channel's lowest and highest codes stand for.
    const bool hasEnds = writing_.dialect.mediaTek && sizeOf(type.element) == 1 && value.constant;
    const IntegerRange codes = rangeOf(type.element);
    std::vector<float> mins;
    std::vector<float> maxes;
    for (int64_t channel = 0; hasEnds && channel < std::ssize(type.quant->scales); ++channel) {
      const int64_t zeroPoint = type.quant->zeroPoint(channel);
      mins.push_back(type.quant->scale(channel) * static_cast<float>(codes.min - zeroPoint));
      maxes.push_back(type.quant->scale(channel) * static_cast<float>(codes.max - zeroPoint));
    }
    auto& table = writing_.quantizations[{type.quant->scales, type.quant->zeroPoints, axis, mins}];
    if (table.IsNull()) {
      auto& zeroPoints = writing_.zeroPoints[type.quant->zeroPoints];
      if (zeroPoints.IsNull()) zeroPoints = file_.CreateVector(type.quant->zeroPoints);
      const auto lowest = hasEnds ? file_.CreateVector(mins) : 0;
      const auto highest = hasEnds ? file_.CreateVector(maxes) : 0;
      table = schema::CreateQuantizationParameters(
          file_, lowest, highest, file_.CreateVector(type.quant->scales), zeroPoints,
          schema::QuantizationDetails::NONE, {}, axis);
    }
    return table;
  }

  std::string uniqueNameOf(const Value& value) {
    if (portNames_.contains(value.id)) return portNames_.at(value.id);
    std::string name = value.name;
    while (!takenNames_.insert(name).second) {
      name = fmt::format("{}_{}", value.name, ++repeats_[value.name]);
    }
    return name;
  }

  TfliteWriting& writing_;
  flatbuffers::FlatBufferBuilder& file_ = writing_.file;
  const Graph& graph_;
  const std::optional<SourceFile>& source_;
  Branches branches_;
  bool hasFreeShapes_ = hasFreeShapes(graph_);
  Tables<schema::Tensor> tensors_;
  Tables<schema::Operator> operators_;
  std::unordered_map<ValueId, int32_t> tensorIndices_{{ValueId::None, -1}};
  std::map<std::string, int32_t> handles_;
  std::unordered_map<ValueId, std::string> portNames_;
  std::unordered_set<std::string> takenNames_;
  std::unordered_map<std::string, int> repeats_;
};

}  // namespace

Result<std::unordered_map<ValueId, int32_t>> writeSubgraph(TfliteWriting& writing,
                                                           const Graph& graph, uint32_t index) {
  const std::optional<SourceFile> source = SourceFile::of(graph);
  return SubgraphWriter(writing, graph, source).writeMain(index);
}

}  // namespace lowerdeck
