#include "core/mnn/file/mnn_writer.h"

#include <set>

#include "core/mnn/file/arrays.h"
#include "core/mnn/ops/formats.h"

namespace lowerdeck::mnn {
namespace {

// The release whose format this follows. The runtime treats older files differently.
constexpr const char* kFormatVersion = "3.6.1";

// The file without the weights of the operators that we know, which the new file has anew or not at
// all. An unknown operator's table cannot be copied alone, since only a schema says where it ends.
std::vector<uint8_t> withoutKnownWeights(const Graph& graph) {
  const std::string_view text = graph.info().file.text();
  std::vector<uint8_t> bytes(text.begin(), text.end());
  const auto blank = [&](const auto*... lists) {
    ((lists ? std::fill_n(
                  bytes.begin() + (reinterpret_cast<const char*>(lists->Data()) - text.data()),
                  lists->size() * sizeof(*lists->data()), 0)
            : bytes.begin()),
     ...);
  };
  for (const schema::Op* op : *schema::GetNet(text.data())->oplists()) {
    if (const schema::Blob* blob = op->main_as_Blob(); blob && op->type() == OpType::Const)
      blank(blob->float32s(), blob->uint8s(), blob->int8s());
    const schema::Convolution2D* conv = op->main_as_Convolution2D();
    if (!conv || !Operator{op->type()}.isConvolution()) continue;
    blank(conv->weight(), conv->bias());
    if (conv->quanParameter())
      blank(conv->quanParameter()->buffer(), conv->quanParameter()->alpha());
    if (conv->symmetricQuan()) blank(conv->symmetricQuan()->weight());
  }
  return bytes;
}

class MnnWriter {
 public:
  explicit MnnWriter(const Graph& graph) : graph_(graph) {
    for (const Node* node : graph.nodes()) {
      const auto* op = node->as<Operator>();
      if (op && !op->get<schema::UnaryOpT>().tableInt8.empty() && node->hasInput(0) &&
          graph.type(node->input(0)).quant)
        tableInputs_.insert(keyOf(*graph.type(node->input(0)).quant));
    }
  }

  Result<FileContents> write() {
    int64_t bytes = 0;
    for (const Value* value : graph_.values())
      bytes += value->constant ? value->constant.byteSize() : 0;
    if (bytes >= FLATBUFFERS_MAX_BUFFER_SIZE - (int64_t{64} << 20))
      return fail("The model is larger than the 2 GB that one .mnn can hold.");
    for (const auto* ports : {&graph_.inputs(), &graph_.outputs()}) {
      for (const Port& port : *ports) {
        portNames_.try_emplace(tensorBehind(graph_, port.value), port.name);
        taken_.insert(port.name);
      }
    }
    for (const Port& port : graph_.inputs()) {
      const TensorType& type = graph_.type(port.value);
      schema::InputT input;
      input.dims.assign(type.shape.begin(), type.shape.end());
      input.dtype = dataTypeOf(type.element);
      input.dformat = formatOf(graph_, port.value);
      addRecord(Operator::of(OpType::Input, input), port.name, {}, {indexOf(port.value)});
    }
    for (const Node* node : graph_.executionOrder())
      TRY(addNode(*node).context("node '{}'", node->name));
    std::vector<std::string> outputs;
    for (const Port& port : graph_.outputs())
      outputs.push_back(names_[operand(port.value, Format::NCHW)]);

    const auto described = descriptions();
    const auto info = schema::CreateExtraInfoDirect(file_, kFormatVersion);
    const auto outputNames = file_.CreateVectorOfStrings(outputs);
    const auto tensorNames = file_.CreateVectorOfStrings(names_);
    const auto ops = file_.CreateVector(records_);
    const auto code = file_.CreateString(
        graph_.info().format == ModelFormat::Mnn ? graph_.info().name : "Lowerdeck");
    file_.Finish(schema::CreateNet(file_, code, described, info, ops, outputNames, 0,
                                   schema::Source::ONNX, tensorNames));
    return FileContents(
        std::string(reinterpret_cast<const char*>(file_.GetBufferPointer()), file_.GetSize()));
  }

 private:
  Result<void> addNode(const Node& node) {
    if (node.as<Conversion>()) {
      if (!graph_.constant(tensorBehind(graph_, node.output()))) indexOf(node.output());
      return {};
    }
    if (!node.as<Operator>()) return fail("{} cannot be written to an .mnn.", node.op.name());
    Operator op = *node.as<Operator>();
    if (op.type == OpType::While)
      return fail("Its subgraphs can be kept only in an unchanged model.");
    isEarlyInt8_ |= op.type == OpType::FloatToInt8;
    std::vector<int32_t> inputs;
    for (const size_t i : putArrays(op, graph_.operands(node), graph_.type(node.output())))
      inputs.push_back(operand(node.input(i), op.format(i)));
    std::vector<int32_t> outputs;
    for (const ValueId id : node.outputs) outputs.push_back(indexOf(id));
    if (auto* unary = op.parameters.AsUnaryOp(); unary && scales_.contains(outputs.at(0))) {
      const auto lowest = static_cast<int8_t>(codesOf(scales_.at(outputs[0])).min);
      for (int8_t& code : unary->tableInt8) code = std::max(code, lowest);
    }
    addRecord(op, node.name, inputs, outputs);
    return {};
  }

  void addRecord(const Operator& op, const std::string& name, const std::vector<int32_t>& inputs,
                 const std::vector<int32_t>& outputs) {
    flatbuffers::Offset<void> table = op.parameters.value ? op.parameters.Pack(file_) : 0;
    if (op.foreignTable) {
      if (sourceAt_ == 0) {
        const std::vector<uint8_t> source = withoutKnownWeights(graph_);
        file_.ForceVectorAlignment(source.size(), 1, alignof(int64_t));
        sourceAt_ = file_.CreateVector(source).o - sizeof(flatbuffers::uoffset_t);
      }
      table = sourceAt_ -
              (static_cast<const std::byte*>(op.foreignTable) - graph_.info().file.bytes.data());
    }
    const auto kind = table.IsNull() ? schema::OpParameter::NONE : op.parameters.type;
    records_.push_back(schema::CreateOpDirect(file_, &inputs, kind, table, name.c_str(), &outputs,
                                              op.type, op.shapeOrder));
  }

  int32_t newTensor(const std::string& wanted) {
    std::string name = wanted;
    while (!taken_.insert(name).second) name += fmt::format("_{}", names_.size());
    names_.push_back(name);
    return static_cast<int32_t>(names_.size() - 1);
  }

  int32_t withScaleOf(ValueId id, int32_t index) {
    if (const auto& quant = graph_.type(id).quant;
        quant && quant->scales.size() == 1 && !quant->inBlocks())
      scales_.try_emplace(index, *quant);
    return index;
  }

  // Codes and their float numbers are one tensor.
  int32_t indexOf(ValueId id) {
    const ValueId tensor = tensorBehind(graph_, id);
    if (!indices_.contains(tensor)) {
      if (portNames_.contains(tensor)) taken_.erase(portNames_.at(tensor));
      indices_[tensor] = newTensor(portNames_.contains(tensor) ? portNames_.at(tensor)
                                                               : graph_.value(tensor).name);
    }
    return withScaleOf(id, indices_.at(tensor));
  }

  int32_t operand(ValueId id, Format format) {
    const Value& value = graph_.value(tensorBehind(graph_, id));
    if (!value.constant) return indexOf(id);
    const auto [entry, isNew] = constants_.try_emplace({value.id, format});
    if (isNew) {
      entry->second = indices_.contains(value.id) ? newTensor(value.name) : indexOf(value.id);
      addRecord(Operator::of(OpType::Const, blobOf(value, format)), names_[entry->second], {},
                {entry->second});
    }
    return withScaleOf(id, entry->second);
  }

  static std::pair<float, int64_t> keyOf(const QuantParams& quant) {
    return {quant.scale(), quant.zeroPoint()};
  }

  // A table has no entry for the lowest code.
  IntegerRange codesOf(const QuantParams& quant) const {
    IntegerRange codes = quant.codesIn(ElementType::Int8);
    if (tableInputs_.contains(keyOf(quant))) codes.min = std::max<int64_t>(codes.min, -127);
    return codes;
  }

  flatbuffers::Offset<flatbuffers::Vector<flatbuffers::Offset<schema::TensorDescribe>>>
  descriptions() {
    if (isEarlyInt8_ || scales_.empty()) return 0;
    std::vector<flatbuffers::Offset<schema::TensorDescribe>> all;
    for (const auto& [index, quant] : scales_) {
      const IntegerRange codes = codesOf(quant);
      const auto info = schema::CreateTensorQuantInfo(
          file_, quant.scale(), static_cast<float>(quant.zeroPoint()),
          static_cast<float>(codes.min), static_cast<float>(codes.max), schema::DataType::DT_INT8);
      all.push_back(schema::CreateTensorDescribe(file_, index, 0, info));
    }
    return file_.CreateVector(all);
  }

  const Graph& graph_;
  flatbuffers::FlatBufferBuilder file_;
  std::vector<flatbuffers::Offset<schema::Op>> records_;
  std::vector<std::string> names_;
  std::set<std::string> taken_;
  std::map<ValueId, std::string> portNames_;
  std::map<ValueId, int32_t> indices_;
  std::map<std::pair<ValueId, Format>, int32_t> constants_;
  std::map<int32_t, QuantParams> scales_;
  std::set<std::pair<float, int64_t>> tableInputs_;
  bool isEarlyInt8_ = false;
  flatbuffers::uoffset_t sourceAt_ = 0;  // Where the copy of the source file starts, from the end.
};

}  // namespace

Result<FileContents> layOutMnn(const Graph& graph) { return MnnWriter(graph).write(); }

}  // namespace lowerdeck::mnn
