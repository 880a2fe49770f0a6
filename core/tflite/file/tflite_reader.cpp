#include "core/tflite/file/tflite_reader.h"

#include <algorithm>
#include <set>

#include "core/base/text.h"
#include "core/graph/limits.h"
#include "core/tflite/file/options_reader.h"
#include "core/tflite/file/tensor_reader.h"
#include "core/tflite/file/tensor_types.h"
#include "core/tflite/ops/opaque.h"

namespace lowerdeck {
namespace {

Result<const schema::Model*> verifiedModel(const SharedBytes& file) {
  const auto* start = reinterpret_cast<const uint8_t*>(file.bytes.data());
  if (file.bytes.empty()) return fail("the file is empty.");
  if (file.bytes.size() < 8 || !schema::ModelBufferHasIdentifier(start)) {
    return fail("this is not a TFLite model: it lacks the identifier TFL3.");
  }
  flatbuffers::Verifier verifier = verifierOf(file.text());
  if (!schema::VerifyModelBuffer(verifier)) return fail("the model is damaged or cut short.");
  const schema::Model* model = schema::GetModel(start);
  if (model->version() != 3) {
    return fail("the format's version is {}; expected 3.", model->version());
  }
  if (!model->subgraphs() || model->subgraphs()->empty()) return fail("the model has no graph.");
  if (const auto* operators = model->subgraphs()->Get(0)->operators()) {
    TRY(checkNodeCount(operators->size()));
  }
  return model;
}

// A value's id is its tensor's index.
class TfliteReader {
 public:
  TfliteReader(const schema::Model& model, const SharedBytes& file)
      : model_(model), main_(*model.subgraphs()->Get(0)), file_(file) {}

  Result<Graph> read() {
    TRY(readTensors());
    parts_.inputs = TRY(portsOf(main_.inputs()).context("inputs"));
    parts_.outputs = TRY(portsOf(main_.outputs()).context("outputs"));
    for (const Port& port : parts_.inputs) valueOf(port.value).constant = {};
    for (const auto* record : elementsOf<const schema::Operator*>(main_.operators())) {
      const size_t index = parts_.nodes.size();
      parts_.nodes.push_back(TRY(readOperator(*record).context("operator {}", index)));
    }
    parts_.info = {.format = ModelFormat::Tflite,
                   .name = flatbuffers::GetString(main_.name()),
                   .producer = flatbuffers::GetString(model_.description()),
                   .file = file_};
    if (const uint32_t count = model_.subgraphs()->size(); count > 1) {
      parts_.info.metadata.push_back({"subgraphs", fmt::format("{}; the first is shown", count)});
    }
    for (const auto* entry : elementsOf<const schema::Metadata*>(model_.metadata())) {
      parts_.info.metadata.push_back({"metadata", flatbuffers::GetString(entry->name())});
    }
    for (const auto* entry : elementsOf<const schema::SignatureDef*>(model_.signature_defs())) {
      parts_.info.metadata.push_back({"signature", flatbuffers::GetString(entry->signature_key())});
    }
    Graph graph(std::move(parts_));
    TRY(validate(graph));
    return graph;
  }

 private:
  Value& valueOf(ValueId id) { return parts_.values[static_cast<size_t>(id)]; }

  Result<void> readTensors() {
    for (const auto* tensor : elementsOf<const schema::Tensor*>(main_.tensors())) {
      const std::string name = flatbuffers::GetString(tensor->name());
      Value value = TRY(
          readTfliteTensor(*tensor, model_, file_).context("tensor {} '{}'", tensorCount_, name));
      value.id = parts_.ids.newValue();
      value.name = name.empty() ? fmt::format("tensor_{}", tensorCount_) : name;
      parts_.values.push_back(std::move(value));
      ++tensorCount_;
    }
    return {};
  }

  Result<ValueIds> idsOf(const flatbuffers::Vector<int32_t>* indices, bool mayOmit) const {
    ValueIds ids;
    for (const int32_t index : elementsOf<int32_t>(indices)) {
      if (index < (mayOmit ? -1 : 0) || index >= tensorCount_) {
        return fail("it names tensor {}, but there are {}.", index, tensorCount_);
      }
      ids.push_back(ValueId{index});
    }
    return ids;
  }

  Result<std::vector<Port>> portsOf(const flatbuffers::Vector<int32_t>* indices) {
    std::vector<Port> ports;
    std::set<std::string> names;
    for (const ValueId id : TRY(idsOf(indices, /*mayOmit=*/false))) {
      std::string name = valueOf(id).name;
      while (!names.insert(name).second) name += fmt::format("_{}", ports.size());
      ports.push_back({name, id});
    }
    return ports;
  }

  Result<Node> readOperator(const schema::Operator& record) {
    const uint32_t codeCount = model_.operator_codes() ? model_.operator_codes()->size() : 0;
    if (record.opcode_index() >= codeCount) {
      return fail("it names operator code {}, but there are {}.", record.opcode_index(), codeCount);
    }
    const schema::OperatorCode& code = *model_.operator_codes()->Get(record.opcode_index());
    const auto kind = operatorIn(code);
    ValueIds inputs = TRY(idsOf(record.inputs(), /*mayOmit=*/true));
    const ValueIds outputs = TRY(idsOf(record.outputs(), /*mayOmit=*/false));
    Types types;
    for (const ValueId id : outputs) {
      Value& output = valueOf(id);
      if (output.constant && output.constant.size() == 0) output.constant = {};
      types.push_back({output.type.realElement(), output.type.shape});
    }
    // An early RESHAPE has its shape among its options.
    if (kind == schema::BuiltinOperator::RESHAPE && inputs.size() == 1 && outputs.size() == 1) {
      inputs.push_back(addShapeOf(outputs[0]));
    }

    const std::string type = typeNameOf(code, kind);
    const bool isKnown = kind == schema::BuiltinOperator::CUSTOM
                             ? type == tfl::nameOf(tfl::Builtin::CUSTOM)
                             : std::ranges::count(known_, kind) > 0;
    const Result<Op> typed = isKnown ? typedOperator(kind, record, inputs, types)
                                     : Result<Op>(fail("Lowerdeck does not know it."));
    const NodeId id = parts_.ids.newNode();
    return Node{.id = id,
                .name = outputs.empty() ? type : valueOf(outputs[0]).name,
                .op = typed ? *typed
                            : Op(tfl::Opaque{type, typed.error().message, types,
                                             static_cast<uint32_t>(id)}),
                .inputs = inputs,
                .outputs = outputs,
                .sources = {id},
                .position = static_cast<int32_t>(id)};
  }

  static std::string typeNameOf(const schema::OperatorCode& code, schema::BuiltinOperator kind) {
    if (kind == schema::BuiltinOperator::CUSTOM && code.custom_code()) {
      return code.custom_code()->str();
    }
    const std::string name = schema::EnumNameBuiltinOperator(kind);
    return name.empty() ? fmt::format("BUILTIN_{}", static_cast<int>(kind)) : name;
  }

  ValueId addShapeOf(ValueId output) {
    const Tensor shape = cast(Tensor::list(valueOf(output).type.shape), ElementType::Int32);
    parts_.values.push_back({.id = parts_.ids.newValue(),
                             .name = valueOf(output).name + ".shape",
                             .type = {shape.element(), shape.shape()},
                             .constant = shape});
    return parts_.values.back().id;
  }

  // Only an operator that accepts its inputs, and gives the outputs that the file lists, gets its
  // struct. So whoever runs one can trust its shapes.
  Result<Op> typedOperator(schema::BuiltinOperator kind, const schema::Operator& record,
                           const ValueIds& inputs, const Types& outputs) {
    if (outputs.empty()) return fail("It has no output.");
    Types intermediates;
    for (const ValueId id : TRY(idsOf(record.intermediates(), /*mayOmit=*/false))) {
      intermediates.push_back(valueOf(id).type);
    }
    Op op = TRY(readOptions(kind, record, file_, outputs[0], intermediates));
    Operands operands;
    for (const ValueId id : inputs) {
      const Value* operand = operands.emplace_back(id == ValueId::None ? nullptr : &valueOf(id));
      if (operand && operand->constant && sizeOf(operand->type.element) == 0) {
        return fail("Its constant '{}' is of type {}, which Lowerdeck cannot read.", operand->name,
                    nameOf(operand->type.element));
      }
    }
    const Types inferred = TRY(op.infer(operands, static_cast<int>(outputs.size())));
    if (inferred != outputs) {
      return fail("The file lists {}, the first {}; its inputs give {}, the first {}.",
                  countText(std::ssize(outputs), "output"), typeText(outputs[0]), inferred.size(),
                  typeText(inferred[0]));
    }
    return op;
  }

  const schema::Model& model_;
  const schema::SubGraph& main_;
  const SharedBytes& file_;
  const std::vector<tfl::Builtin> known_ = tfl::allBuiltins();
  int32_t tensorCount_ = 0;
  GraphParts parts_;
};

}  // namespace

Result<Graph> parseTflite(const SharedBytes& model) {
  return TfliteReader(*TRY(verifiedModel(model)), model).read();
}

Result<Graph> readTflite(const std::filesystem::path& path) {
  return parseTflite(TRY(snapshotFile(path))).context("{}", path.string());
}

}  // namespace lowerdeck
