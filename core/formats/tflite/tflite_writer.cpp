#include "core/formats/tflite/tflite_writer.h"

#include <algorithm>
#include <limits>
#include <map>
#include <unordered_map>
#include <unordered_set>

#include "core/formats/tflite/buffer_table.h"
#include "core/formats/tflite/operator_version.h"
#include "core/formats/tflite/options_writer.h"
#include "core/formats/tflite/tensor_types.h"
#include "core/ops/tfl/lstm.h"

namespace lowerdeck {
namespace {

template <class Table>
using Tables = std::vector<flatbuffers::Offset<Table>>;

class TfliteWriter {
 public:
  TfliteWriter(const Graph& graph, TfliteDialect dialect)
      : graph_(graph), dialect_(dialect), buffers_(file_) {}

  Result<std::string> write() {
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
    const Tables<schema::TensorMap> inputMap = tensorMapOf(graph_.inputs());
    const Tables<schema::TensorMap> outputMap = tensorMapOf(graph_.outputs());
    const Tables<schema::SignatureDef> signatures{
        schema::CreateSignatureDefDirect(file_, &inputMap, &outputMap, "serving_default")};
    schema::FinishModelBuffer(
        file_, schema::CreateModelDirect(file_, /*version=*/3, &codes_, &subgraphs, "Lowerdeck",
                                         &buffers_.buffers(), nullptr, nullptr, &signatures));
    return std::string(reinterpret_cast<const char*>(file_.GetBufferPointer()), file_.GetSize());
  }

 private:
  Result<void> addOperator(const Node& node) {
    const std::optional<tfl::Builtin> builtin = tfl::builtinOf(node.op);
    if (!builtin) return fail("{} cannot be written to a .tflite.", node.op.name());
    const auto* lstm = node.as<tfl::SequenceLstm>();
    const std::vector<int32_t> intermediates =
        lstm ? TRY(addStateOf(*lstm, node)) : std::vector<int32_t>();
    const std::vector<int32_t> inputs = TRY(indicesOf(node.inputs));
    const std::vector<int32_t> outputs = TRY(indicesOf(node.outputs));
    const uint32_t code = codeIndexOf(*builtin, operatorVersionOf(*builtin, graph_, node));
    const WrittenOptions options = writeOptions(file_, *builtin, graph_, node, dialect_.mediaTek);
    const auto inputList = file_.CreateVector(inputs);
    const auto outputList = file_.CreateVector(outputs);
    const auto intermediateList = lstm ? file_.CreateVector(intermediates) : 0;
    operators_.push_back(schema::CreateOperator(file_, code, inputList, outputList, options.type,
                                                options.table, options.custom, 0, {},
                                                intermediateList));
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

  uint32_t codeIndexOf(tfl::Builtin builtin, int version) {
    const auto [entry, isNew] = codeIndices_.try_emplace({builtin, version}, codes_.size());
    if (isNew) {
      const auto code = static_cast<schema::BuiltinOperator>(builtin);
      const auto oldCode =
          std::min(code, schema::BuiltinOperator::PLACEHOLDER_FOR_GREATER_OP_CODES);
      const auto name =
          code == schema::BuiltinOperator::CUSTOM ? file_.CreateString(nameOf(builtin)) : 0;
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

    const uint32_t buffer = value.constant && !isVariable ? TRY(buffers_.add(value.constant)) : 0;
    const auto shape =
        file_.CreateVector(std::vector<int32_t>(type.shape.begin(), type.shape.end()));
    const auto name = file_.CreateString(uniqueNameOf(value));
    const auto quantization = quantizationOf(type);
    tensors_.push_back(schema::CreateTensor(file_, shape, *element, buffer, name, quantization,
                                            isVariable, {}, {}, /*has_rank=*/true));
    return static_cast<int32_t>(tensors_.size()) - 1;
  }

  flatbuffers::Offset<schema::QuantizationParameters> quantizationOf(const TensorType& type) {
    if (!type.quant) return {};
    const auto axis = static_cast<int32_t>(type.quant->perChannel() ? type.quant->axis : 0);
    // The real numbers that each channel's lowest and highest codes stand for.
    const bool hasEnds = dialect_.mediaTek && sizeOf(type.element) == 1 && type.quant->perChannel();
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
  flatbuffers::FlatBufferBuilder file_;
  BufferTable buffers_;
  Tables<schema::Tensor> tensors_;
  Tables<schema::Operator> operators_;
  Tables<schema::OperatorCode> codes_;
  std::unordered_map<ValueId, int32_t> tensorIndices_{{ValueId::None, -1}};
  std::map<std::pair<tfl::Builtin, int>, uint32_t> codeIndices_;
  std::unordered_map<ValueId, std::string> portNames_;
  std::unordered_set<std::string> takenNames_;
  std::unordered_map<std::string, int> repeats_;
};

}  // namespace

Result<std::string> writeTflite(const Graph& graph, TfliteDialect dialect) {
  return TfliteWriter(graph, dialect).write();
}

}  // namespace lowerdeck
