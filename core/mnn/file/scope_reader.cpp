#include "core/mnn/file/scope_reader.h"

#include "core/graph/limits.h"
#include "core/tensor/quantize.h"

namespace lowerdeck::mnn {
namespace {

// The early form of int8 lists its conversions, and keeps its scales in their tables.
std::optional<QuantParams> earlyCodesOf(const Operator& op) {
  const schema::QuantizedFloatParamT* table = op.parameters.AsQuantizedFloatParam();
  if (const auto* sum = op.parameters.AsEltwiseInt8()) table = sum->outputQuan.get();
  if (const auto* conv = op.parameters.AsConvolution2D()) table = conv->symmetricQuan.get();
  if (!table || op.type == OpType::Int8ToFloat) return std::nullopt;
  int64_t zero = op.isConvolution() ? table->outputZeroPoint : table->zeroPoint;
  if (!table->floatzeros.empty())
    zero = static_cast<int64_t>(std::fmin(std::fmax(table->floatzeros[0], -128), 127));
  return QuantParams{
      .scales = {1},
      .zeroPoints = {zero},
      .codes = IntegerRange{table->clampMin, std::max(table->clampMin, table->clampMax)}};
}

template <class T>
auto unpackAll(const flatbuffers::Vector<flatbuffers::Offset<T>>* tables) {
  std::vector<std::unique_ptr<typename T::NativeTableType>> all;
  for (flatbuffers::uoffset_t i = 0; tables && i < tables->size(); ++i)
    all.emplace_back(tables->Get(i)->UnPack());
  return all;
}

}  // namespace

ScopeReader::ScopeReader(FileReading& file, const Names* names) : file_(file) {
  for (flatbuffers::uoffset_t i = 0; names && i < names->size(); ++i)
    names_.push_back(names->Get(i)->str());
}

Result<void> ScopeReader::read(const Records* records, const Descriptions* descriptions) {
  const auto ops = unpackAll(records);
  TRY(checkNodeCount(file_.ids.nodes + std::ssize(ops)));
  scales_ = TRY(scalesOf(unpackAll(descriptions), ops));
  for (flatbuffers::uoffset_t i = 0; i < ops.size(); ++i) {
    TRY(readRecord(*ops[i], records->Get(i)->main()).context("operator {} '{}'", i, ops[i]->name));
  }
  return {};
}

Result<void> ScopeReader::readRecord(schema::OpT& record, const void* table) {
  if (!record.main.value && *EnumNameOpParameter(record.main.type) != '\0')
    record.main.type = schema::OpParameter::NONE;
  TRY(file_.external.fill(record.main, record.externalPath));
  if (record.outputIndexes.empty()) return fail("it has no output.");
  read_.insert(record.inputIndexes.begin(), record.inputIndexes.end());
  const int32_t first = record.outputIndexes[0];
  if (record.name.empty()) record.name = nameOf(first);
  if (record.type == OpType::Input) {
    if (tensors_.contains(first)) return {};
    const schema::InputT input = record.main.AsInput() ? *record.main.AsInput() : schema::InputT();
    TensorType type{elementOf(input.dtype), {input.dims.begin(), input.dims.end()}};
    TRY(checkRank(type.rank()));
    for (int64_t& size : type.shape) size = size > 0 ? size : kFreeDim;
    if (type.hasStaticShape()) TRY(checkedElementCount(type.shape));
    parts_.inputs.push_back({nameOf(first), addValue({.type = type})});
    parts_.info.metadata.push_back({"format of " + nameOf(first), EnumNameFormat(input.dformat)});
    return define(first, parts_.inputs.back().value, input.dformat);
  }
  if (const schema::BlobT* blob = record.main.AsBlob();
      blob && (record.type == OpType::Const || record.type == OpType::TrainableParam)) {
    const Tensor tensor = TRY(tensorOf(*blob));
    return define(first, addValue({.type = {tensor.element(), tensor.shape()}, .constant = tensor}),
                  blob->dataFormat);
  }
  computed_.insert(computed_.end(), record.outputIndexes.begin(), record.outputIndexes.end());
  if (record.type == OpType::If && record.main.AsIfParam()) return readIf(record);
  if (const auto* loop = record.main.AsWhileParam(); loop && loop->cond_graph.empty())
    return readWhile(record);
  return readOperator(record, table);
}

Result<void> ScopeReader::readOperator(schema::OpT& record, const void* table) {
  Operator op{record.type, std::move(record.main), {}, record.defaultDimentionFormat};
  if (traitsOf(op).opaque && op.parameters.type != schema::OpParameter::NONE)
    op.foreignTable = table;
  ValueIds inputs;
  for (const int32_t index : record.inputIndexes) {
    const Tagged input = TRY(tensor(index));
    inputs.push_back(input.value);
    op.formats.push_back(input.format);
  }
  const size_t firstArray = op.isConvolution() ? 1 : inputs.size();
  auto at = static_cast<int64_t>(firstArray);
  for (Value& array : TRY(takeArrays(op, inputs.size()))) {
    array.name = record.name + "." + array.name;
    op.formats.insert(op.formats.begin() + at, Format::NCHW);
    inputs.insert(inputs.begin() + at++, addValue(std::move(array)));
  }
  const Types types = TRY(convertOperands(op, record, inputs, firstArray));
  const Format format = op.outputFormat(operandsOf(inputs));
  const ValueIds outputs = addNode(record.name, op, inputs, types).outputs;
  for (size_t i = 0; i < outputs.size(); ++i)
    TRY(define(record.outputIndexes[i], outputs[i], format));
  return {};
}

// Adds the conversions that the runtime would, and gives the types of the outputs.
Result<Types> ScopeReader::convertOperands(Operator& op, const schema::OpT& record,
                                           ValueIds& inputs, size_t firstArray) {
  const auto scaleOf = [&](int32_t index) {
    return scales_.contains(index) ? &scales_.at(index) : nullptr;
  };
  std::vector<size_t> data;
  std::vector<const QuantParams*> given;
  for (size_t i = 0; i < firstArray; ++i) {
    if (!isFloat(value(inputs[i]).type.realElement())) continue;
    data.push_back(i);
    given.push_back(scaleOf(record.inputIndexes[i]));
  }
  const QuantParams* result = scaleOf(record.outputIndexes[0]);
  const auto isPacked = [&](const TensorType& weights) {
    return weights.quant && !weights.quant->inBlocks();
  };
  op.givesCodes = result && runsInInt8(op, given, *result) &&
                  (!op.isConvolution() || (inputs.size() > 1 && isPacked(value(inputs[1]).type)));
  for (size_t i = 0; i < data.size() && !scales_.empty(); ++i) {
    inputs[data[i]] = converted(inputs[data[i]], op.givesCodes ? given[i] : nullptr);
  }
  std::optional<QuantParams> codes = op.givesCodes ? std::optional(*result) : earlyCodesOf(op);
  if (scales_.empty() && !inputs.empty() && passesScaleOn(op.type))
    codes = value(inputs[0]).type.quant;
  op.givesCodes = codes.has_value();

  // An operator that does not fit its inputs can still be shown. Converting it says what is wrong.
  const auto count = static_cast<int>(record.outputIndexes.size());
  Types types = op.infer(operandsOf(inputs), count)
                    .value_or(Types(count, TensorType::unranked(ElementType::Float32)));
  for (TensorType& type : types) {
    if (type.hasStaticShape()) TRY(checkedElementCount(type.shape));
    if (codes && isFloat(type.element)) type = {ElementType::Int8, type.shape, codes, type.ranked};
  }
  return types;
}

// The value as codes, or with null as float.
ValueId ScopeReader::converted(ValueId id, const QuantParams* codes) {
  if (value(id).type.quant.has_value() == (codes != nullptr)) return id;
  if (converted_.contains(id)) return converted_.at(id);
  Value other = value(id);
  other.name += codes ? ".int8" : ".float";
  other.type.element = codes ? ElementType::Int8 : ElementType::Float32;
  other.type.quant = codes ? std::optional(*codes) : std::nullopt;
  if (other.constant && codes) {
    other.constant =
        quantize(cast(other.constant.load(), ElementType::Float32), ElementType::Int8, *codes);
    return converted_[id] = addValue(other);
  }
  return converted_[id] =
             addNode(other.name, Conversion{codes != nullptr}, {id}, {other.type}).output();
}

Result<void> ScopeReader::define(int32_t index, ValueId value, Format format) {
  if (index < 0 || index >= kMaxNodes) return fail("it gives tensor {}, which cannot be.", index);
  tensors_[index] = {value, format};
  parts_.values[places_.at(value)].name = nameOf(index);
  return {};
}

Node& ScopeReader::addNode(const std::string& name, Op op, ValueIds inputs, const Types& types) {
  const NodeId id = file_.ids.newNode();
  Node node{.id = id,
            .name = name,
            .op = std::move(op),
            .inputs = std::move(inputs),
            .sources = {id},
            .position = static_cast<int32_t>(id)};
  while (!file_.nodeNames.insert(node.name).second)
    node.name += fmt::format("_{}", static_cast<int>(id));
  for (const TensorType& type : types)
    node.outputs.push_back(addValue({.name = node.name, .type = type}));
  return parts_.nodes.emplace_back(std::move(node));
}

ValueId ScopeReader::addValue(Value value) {
  value.id = file_.ids.newValue();
  places_[value.id] = parts_.values.size();
  return parts_.values.emplace_back(std::move(value)).id;
}

Operands ScopeReader::operandsOf(const ValueIds& ids) const {
  Operands operands;
  for (const ValueId id : ids) operands.push_back(&value(id));
  return operands;
}

std::string ScopeReader::nameOf(int32_t index) const {
  const bool isNamed = index >= 0 && index < std::ssize(names_) && !names_[index].empty();
  return isNamed ? names_[index] : fmt::format("tensor_{}", index);
}

Result<Tagged> ScopeReader::tensor(int32_t index) const {
  if (!tensors_.contains(index))
    return fail("it reads '{}', which nothing before it gives.", nameOf(index));
  return tensors_.at(index);
}

Result<int32_t> ScopeReader::indexOf(const std::string& name) const {
  const auto found = std::ranges::find(names_, name);
  if (found == names_.end()) return fail("there is no tensor '{}'.", name);
  return static_cast<int32_t>(found - names_.begin());
}

Result<void> ScopeReader::addOutput(int32_t index) {
  const ValueId stored = TRY(tensor(index)).value;
  const ValueId real = scales_.empty() ? stored : converted(stored, nullptr);
  if (real != stored) {
    parts_.values[places_.at(real)].name = nameOf(index);
    parts_.values[places_.at(stored)].name = nameOf(index) + ".int8";
  }
  parts_.outputs.push_back({nameOf(index), real});
  return {};
}

std::vector<int32_t> ScopeReader::unreadTensors() const {
  std::vector<int32_t> unread = computed_;
  std::erase_if(unread, [&](int32_t index) { return read_.contains(index); });
  return unread;
}

}  // namespace lowerdeck::mnn
