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

namespace lowerdeck {
namespace {

template <class Table>
using Tables = std::vector<flatbuffers::Offset<Table>>;

class TfliteWriter {
 public:
  explicit TfliteWriter(const Graph& graph) : graph_(graph), buffers_(file_) {}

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
    const std::vector<int32_t> inputs = TRY(indicesOf(node.inputs));
    const std::vector<int32_t> outputs = TRY(indicesOf(node.outputs));
    const uint32_t code = codeIndexOf(*builtin, operatorVersionOf(*builtin, graph_, node));
    const WrittenOptions options = writeOptions(file_, *builtin, graph_, node);
    operators_.push_back(
        schema::CreateOperatorDirect(file_, code, &inputs, &outputs, options.type, options.table));
    return {};
  }

  uint32_t codeIndexOf(tfl::Builtin builtin, int version) {
    const auto [entry, isNew] = codeIndices_.try_emplace({builtin, version}, codes_.size());
    if (isNew) {
      const auto code = static_cast<schema::BuiltinOperator>(builtin);
      const auto oldCode =
          std::min(code, schema::BuiltinOperator::PLACEHOLDER_FOR_GREATER_OP_CODES);
      codes_.push_back(
          schema::CreateOperatorCode(file_, static_cast<int8_t>(oldCode), {}, version, code));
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
        TRY(addTensor(graph_.value(id)).context("tensor '{}'", graph_.value(id).name));
      }
      indices.push_back(tensorIndices_.at(id));
    }
    return indices;
  }

  Result<void> addTensor(const Value& value) {
    const TensorType& type = value.type;
    const std::optional<schema::TensorType> element = fileTypeOf(type.element);
    if (!element || sizeOf(type.element) == 0) {
      return fail("{} cannot be written to a .tflite.", nameOf(type.element));
    }
    if (!type.hasStaticShape()) return fail("its shape, {}, is not fixed.", shapeText(type.shape));
    if (TRY(checkedElementCount(type.shape)) > std::numeric_limits<int32_t>::max()) {
      return fail("{} is more elements than TFLite can count.", shapeText(type.shape));
    }

    const uint32_t buffer = value.constant ? TRY(buffers_.add(value.constant)) : 0;
    const auto shape =
        file_.CreateVector(std::vector<int32_t>(type.shape.begin(), type.shape.end()));
    const auto name = file_.CreateString(uniqueNameOf(value));
    const auto quantization = quantizationOf(type);
    tensorIndices_[value.id] = static_cast<int32_t>(tensors_.size());
    tensors_.push_back(schema::CreateTensor(file_, shape, *element, buffer, name, quantization,
                                            /*is_variable=*/false, {}, {}, /*has_rank=*/true));
    return {};
  }

  flatbuffers::Offset<schema::QuantizationParameters> quantizationOf(const TensorType& type) {
    if (!type.quant) return {};
    const auto axis = static_cast<int32_t>(type.quant->perChannel() ? type.quant->axis : 0);
    return schema::CreateQuantizationParametersDirect(file_, nullptr, nullptr, &type.quant->scales,
                                                      &type.quant->zeroPoints,
                                                      schema::QuantizationDetails::NONE, {}, axis);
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

Result<std::string> writeTflite(const Graph& graph) { return TfliteWriter(graph).write(); }

}  // namespace lowerdeck
