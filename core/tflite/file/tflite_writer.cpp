#include "core/tflite/file/tflite_writer.h"

#include <algorithm>
#include <limits>
#include <map>
#include <unordered_map>
#include <unordered_set>

#include "core/base/option_text.h"
#include "core/tflite/file/buffer_table.h"
#include "core/tflite/file/operator_version.h"
#include "core/tflite/file/options_writer.h"
#include "core/tflite/file/source_file.h"
#include "core/tflite/file/tensor_reader.h"
#include "core/tflite/file/tensor_types.h"
#include "core/tflite/ops/lstm.h"
#include "core/tflite/ops/opaque.h"

namespace lowerdeck {
namespace {

template <class Table>
using Tables = std::vector<flatbuffers::Offset<Table>>;

// The ports under the names that a signature gave to the tensors that they were in the file. A port
// that an edit added or renamed goes by its own name.
std::vector<Port> portsNamedBy(
    const flatbuffers::Vector<flatbuffers::Offset<schema::TensorMap>>* names,
    const std::vector<Port>& ports, const SourceFile& source) {
  std::vector<Port> named;
  std::vector<Port> others = ports;
  for (const auto* entry : elementsOf<const schema::TensorMap*>(names)) {
    const auto id = static_cast<ValueId>(entry->tensor_index());
    const schema::Tensor* tensor = source.tensor(id);
    const std::string name = tensor ? flatbuffers::GetString(tensor->name()) : "";
    const auto port = std::ranges::find(
        ports, name.empty() ? fmt::format("tensor_{}", entry->tensor_index()) : name, &Port::name);
    if (port == ports.end()) continue;
    named.push_back({flatbuffers::GetString(entry->name()), port->value});
    std::erase_if(others, [&](const Port& other) { return other.name == port->name; });
  }
  named.insert(named.end(), others.begin(), others.end());
  return named;
}

class TfliteWriter {
 public:
  TfliteWriter(const Graph& graph, TfliteDialect dialect, size_t largestFlatBuffer)
      : graph_(graph),
        dialect_(dialect),
        source_(SourceFile::of(graph)),
        buffers_(largestFlatBuffer) {}

  Result<FileContents> write() {
    if (source_ && source_->model().subgraphs()->size() > 1) {
      return fail(
          "The model has {} subgraphs, which Lowerdeck can keep only in an unchanged model. "
          "Convert it with {}.",
          source_->model().subgraphs()->size(), optionText("quantize", "none"));
    }
    for (const auto* ports : {&graph_.inputs(), &graph_.outputs()}) {
      for (const Port& port : *ports) {
        portNames_.try_emplace(port.value, port.name);
        takenNames_.insert(port.name);
      }
    }
    const std::vector<int32_t> inputs = TRY(indicesOf(graph_.inputs()));
    for (const Node* node : graph_.executionOrder()) {
      TRY(addOperator(*node).context("node '{}'", node->name));
    }
    const std::vector<int32_t> outputs = TRY(indicesOf(graph_.outputs()));

    const Tables<schema::SubGraph> subgraphs{
        schema::CreateSubGraphDirect(file_, &tensors_, &inputs, &outputs, &operators_, "main")};
    const Tables<schema::SignatureDef> signatures = addSignatures();
    const Tables<schema::Metadata> metadata = TRY(addMetadata());
    const Tables<schema::Buffer> buffers = buffers_.addRecords(file_);
    schema::FinishModelBuffer(
        file_,
        schema::CreateModelDirect(file_, /*version=*/3, &codes_, &subgraphs, "Lowerdeck", &buffers,
                                  nullptr, metadata.empty() ? nullptr : &metadata, &signatures));
    FileContents contents = buffers_.layOut(file_);
    if (source_) contents.append(TRY(source_->archiveAt(contents.size())));
    return contents;
  }

 private:
  Result<void> addOperator(const Node& node) {
    const std::optional<tfl::Builtin> builtin = tfl::builtinOf(node.op);
    if (const auto* opaque = node.as<tfl::Opaque>(); opaque && source_) {
      return copyOperator(*source_->main().operators()->Get(opaque->record), node);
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
    const WrittenOptions options = writeOptions(file_, *builtin, graph_, node, dialect_.mediaTek);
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
      if (!graph_.findValue(ValueId{index}))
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
    const auto [entry, isNew] = codeIndices_.try_emplace({code, type, version}, codes_.size());
    if (isNew) {
      const auto oldCode =
          std::min(code, schema::BuiltinOperator::PLACEHOLDER_FOR_GREATER_OP_CODES);
      const auto name = code == schema::BuiltinOperator::CUSTOM ? file_.CreateString(type) : 0;
      codes_.push_back(
          schema::CreateOperatorCode(file_, static_cast<int8_t>(oldCode), name, version, code));
    }
    return entry->second;
  }

  Result<std::vector<int32_t>> indicesOf(const std::vector<Port>& ports) {
    ValueIds ids;
    for (const Port& port : ports) ids.push_back(port.value);
    return indicesOf(ids);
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
    if (!type.hasStaticShape()) return fail("its shape, {}, is not fixed.", shapeText(type.shape));
    if (TRY(checkedElementCount(type.shape)) > std::numeric_limits<int32_t>::max()) {
      return fail("{} is more elements than TFLite can count.", shapeText(type.shape));
    }

    const schema::Tensor* original = source_ ? source_->tensor(value.id) : nullptr;
    isVariable = isVariable || (original && original->is_variable());
    const bool hasRank = !original || original->has_rank() || type.rank() > 0;
    const uint32_t buffer = value.constant && !isVariable ? buffers_.add(value.constant) : 0;
    const auto shape =
        file_.CreateVector(std::vector<int32_t>(type.shape.begin(), type.shape.end()));
    const auto name = file_.CreateString(uniqueNameOf(value));
    const auto quantization = quantizationOf(value);
    tensors_.push_back(schema::CreateTensor(file_, shape, *element, buffer, name, quantization,
                                            isVariable, {}, {}, hasRank));
    return static_cast<int32_t>(tensors_.size()) - 1;
  }

  flatbuffers::Offset<schema::QuantizationParameters> quantizationOf(const Value& value) {
    const TensorType& type = value.type;
    if (!type.quant) return {};
    const auto axis = static_cast<int32_t>(type.quant->perChannel() ? type.quant->axis : 0);
    // The real numbers that each channel's lowest and highest codes stand for.
    const bool hasEnds = dialect_.mediaTek && sizeOf(type.element) == 1 && value.constant;
    const IntegerRange codes = rangeOf(type.element);
    std::vector<float> mins;
    std::vector<float> maxes;
    for (int64_t channel = 0; hasEnds && channel < std::ssize(type.quant->scales); ++channel) {
      const int64_t zeroPoint = type.quant->zeroPoint(channel);
      mins.push_back(type.quant->scale(channel) * static_cast<float>(codes.min - zeroPoint));
      maxes.push_back(type.quant->scale(channel) * static_cast<float>(codes.max - zeroPoint));
    }
    return schema::CreateQuantizationParametersDirect(
        file_, hasEnds ? &mins : nullptr, hasEnds ? &maxes : nullptr, &type.quant->scales,
        &type.quant->zeroPoints, schema::QuantizationDetails::NONE, {}, axis);
  }

  std::string uniqueNameOf(const Value& value) {
    if (portNames_.contains(value.id)) return portNames_.at(value.id);
    std::string name = value.name;
    while (!takenNames_.insert(name).second) {
      name = fmt::format("{}_{}", value.name, ++repeats_[value.name]);
    }
    return name;
  }

  Result<Tables<schema::Metadata>> addMetadata() {
    Tables<schema::Metadata> entries;
    std::vector<SourceFile::Metadata> all;
    if (source_) all = TRY(source_->lastingMetadata());
    for (const auto& edit : graph_.info().metadataEdits) {
      std::erase_if(all, [&](const auto& entry) { return entry.name == edit.first; });
      if (!edit.second) continue;
      all.push_back(
          {edit.first, Tensor::list<uint8_t>({edit.second->begin(), edit.second->end()})});
    }
    for (const auto& [name, bytes] : all) {
      const uint32_t buffer = buffers_.add(bytes);
      entries.push_back(schema::CreateMetadata(file_, file_.CreateString(name), buffer));
    }
    return entries;
  }

  Tables<schema::SignatureDef> addSignatures() {
    Tables<schema::SignatureDef> signatures;
    const auto add = [&](const std::string& key, const std::vector<Port>& inputs,
                         const std::vector<Port>& outputs) {
      const Tables<schema::TensorMap> inputMap = tensorMapOf(inputs);
      const Tables<schema::TensorMap> outputMap = tensorMapOf(outputs);
      signatures.push_back(
          schema::CreateSignatureDefDirect(file_, &inputMap, &outputMap, key.c_str()));
    };
    const auto* given = source_ ? source_->model().signature_defs() : nullptr;
    for (const auto* signature : elementsOf<const schema::SignatureDef*>(given)) {
      add(flatbuffers::GetString(signature->signature_key()),
          portsNamedBy(signature->inputs(), graph_.inputs(), *source_),
          portsNamedBy(signature->outputs(), graph_.outputs(), *source_));
    }
    if (signatures.empty()) add("serving_default", graph_.inputs(), graph_.outputs());
    return signatures;
  }

  Tables<schema::TensorMap> tensorMapOf(const std::vector<Port>& ports) {
    Tables<schema::TensorMap> entries;
    for (const Port& port : ports) {
      entries.push_back(schema::CreateTensorMap(file_, file_.CreateString(port.name),
                                                tensorIndices_.at(port.value)));
    }
    return entries;
  }

  const Graph& graph_;
  TfliteDialect dialect_;
  std::optional<SourceFile> source_;
  flatbuffers::FlatBufferBuilder file_;
  BufferTable buffers_;
  Tables<schema::Tensor> tensors_;
  Tables<schema::Operator> operators_;
  Tables<schema::OperatorCode> codes_;
  std::unordered_map<ValueId, int32_t> tensorIndices_{{ValueId::None, -1}};
  std::map<std::tuple<schema::BuiltinOperator, std::string, int>, uint32_t> codeIndices_;
  std::unordered_map<ValueId, std::string> portNames_;
  std::unordered_set<std::string> takenNames_;
  std::unordered_map<std::string, int> repeats_;
};

}  // namespace

std::string unchangedTflite(const Graph& graph) {
  std::string bytes(graph.info().file.text());
  CHECK(SourceFile::of(graph).has_value());
  const schema::SubGraph& main = *schema::GetModel(bytes.data())->subgraphs()->Get(0);
  for (const auto* tensor : elementsOf<const schema::Tensor*>(main.tensors())) {
    if (!tensor->quantization() || !tensor->shape() || tensor->shape()->size() != 1) continue;
    auto* record = reinterpret_cast<flatbuffers::Table*>(
        const_cast<schema::QuantizationParameters*>(tensor->quantization()));
    record->SetField<int32_t>(schema::QuantizationParameters::VT_QUANTIZED_DIMENSION, 0, 0);
  }
  return bytes;
}

Result<std::string> writeTflite(const Graph& graph, TfliteDialect dialect) {
  return TRY(layOutTflite(graph, dialect)).str();
}

Result<FileContents> layOutTflite(const Graph& graph, TfliteDialect dialect,
                                  size_t largestFlatBuffer) {
  return TfliteWriter(graph, dialect, largestFlatBuffer).write();
}

}  // namespace lowerdeck
