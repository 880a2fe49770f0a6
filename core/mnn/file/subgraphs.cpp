// If and While, as ONNX's If and Loop. A subgraph states no types, so it is read once for each use,
// with those of the values that it is given.

#include "core/mnn/file/scope_reader.h"

namespace lowerdeck::mnn {

Result<const schema::SubGraphProto*> ScopeReader::enter(const std::string& subgraph) {
  constexpr size_t kDeepest = 32;
  if (file_.openSubgraphs.size() >= kDeepest ||
      std::ranges::count(file_.openSubgraphs, subgraph) > 0)
    return fail("subgraph '{}' lies too deep, or in itself.", subgraph);
  file_.openSubgraphs.push_back(subgraph);
  const auto* all = file_.net.subgraphs();
  for (flatbuffers::uoffset_t i = 0; all && i < all->size(); ++i) {
    if (flatbuffers::GetString(all->Get(i)->name()) == subgraph) return all->Get(i);
  }
  return fail("there is no subgraph '{}'.", subgraph);
}

Result<Body> ScopeReader::leave(std::string attribute, ScopeReader& inner) {
  inner.parts_.info = {.format = ModelFormat::Mnn, .name = file_.openSubgraphs.back()};
  inner.parts_.ids = file_.ids;
  file_.openSubgraphs.pop_back();
  auto graph = std::make_shared<const Graph>(std::move(inner.parts_));
  TRY(validate(*graph));
  return Body{std::move(attribute), std::move(graph)};
}

Result<ValueId> ScopeReader::addOnnx(OnnxOp op, const ValueIds& inputs) {
  const Types types = TRY(op.infer(operandsOf(inputs), 1));
  const std::string name = value(inputs[0]).name + "/" + op.type;
  return addNode(name, std::move(op), inputs, types).output();
}

Result<ValueId> ScopeReader::addScalar(ValueId number, ElementType to) {
  const ValueId none = addValue(
      {.name = "shape", .type = {ElementType::Int64, {0}}, .constant = Tensor::list(Ints())});
  return addOnnx({"Cast", {{"to", static_cast<int64_t>(to)}}},
                 {TRY(addOnnx({"Reshape"}, {number, none}))});
}

Result<void> ScopeReader::readIf(const schema::OpT& record) {
  const schema::IfParamT& table = *record.main.AsIfParam();
  std::vector<Tagged> given;
  given.reserve(record.inputIndexes.size());
  for (const int32_t index : record.inputIndexes) given.push_back(TRY(tensor(index)));
  if (given.empty()) return fail("it has no condition.");
  std::vector<Body> bodies;
  std::vector<Format> formats;
  for (const size_t side : {0, 1}) {
    const schema::SubGraphProto& proto =
        *TRY(enter(side == 0 ? table.then_graph : table.else_graph));
    ScopeReader branch(file_, proto.tensors());
    for (size_t k = 0; k < given.size(); ++k) {
      const Value& outer = value(given[k].value);
      const ValueId id = branch.parts_.captures.emplace_back(
          branch.addValue({.name = outer.name, .type = outer.type}));
      for (const std::string& alias : k < table.aliases_inputs.size()
                                          ? table.aliases_inputs[k]->data
                                          : std::vector<std::string>()) {
        if (const Result<int32_t> index = branch.indexOf(alias))
          branch.tensors_[*index] = {id, given[k].format};
      }
    }
    TRY(branch.read(proto.nodes(), proto.extraTensorDescribe()));
    if (!branch.parts_.inputs.empty())
      return fail("nothing feeds the input '{}' of its branch.", branch.parts_.inputs[0].name);
    for (flatbuffers::uoffset_t k = 0; k < record.outputIndexes.size(); ++k) {
      const bool isNamed =
          k < table.aliases_outputs.size() && table.aliases_outputs[k]->data.size() == 2;
      if (!isNamed && (!proto.outputs() || k >= proto.outputs()->size()))
        return fail("its branch has too few outputs.");
      const int32_t index = isNamed ? TRY(branch.indexOf(table.aliases_outputs[k]->data[side]))
                                    : proto.outputs()->Get(k);
      TRY(branch.addOutput(index));
      formats.push_back(branch.tensors_.at(index).format);
    }
    bodies.push_back(TRY(leave(side == 0 ? "then_branch" : "else_branch", branch)));
  }
  const ValueId zero = addValue(
      {.name = "zero", .type = {ElementType::Int32}, .constant = Tensor::scalar(int32_t{0})});
  const ValueId condition =
      TRY(addOnnx({"Greater"}, {TRY(addScalar(given[0].value, ElementType::Int32)), zero}));
  Types types;
  for (const Port& port : bodies[0].graph->outputs())
    types.push_back(TensorType::unranked(bodies[0].graph->type(port.value).element));
  Node& node = addNode(record.name, OnnxOp{"If"}, {condition}, types);
  node.bodies = std::move(bodies);
  for (const Tagged& input : given) node.captures.push_back(input.value);
  for (size_t k = 0; k < types.size(); ++k)
    TRY(define(record.outputIndexes[k], node.outputs[k], formats[k]));
  return {};
}

// It takes a limit, a condition and the carried values. Its body takes the count in place of the
// limit, and gives the condition, the carried values and those that are stacked.
Result<void> ScopeReader::readWhile(const schema::OpT& record) {
  const schema::SubGraphProto& proto = *TRY(enter(record.main.AsWhileParam()->body_graph));
  const size_t count = record.inputIndexes.size();
  if (count < 2 || !proto.inputs() || proto.inputs()->size() != count || !proto.outputs() ||
      proto.outputs()->size() <= record.outputIndexes.size() ||
      proto.outputs()->size() + 1 < count) {
    return fail("its body does not fit its inputs and outputs.");
  }
  ScopeReader body(file_, proto.tensors());
  ValueIds inputs;
  for (flatbuffers::uoffset_t k = 0; k < count; ++k) {
    Tagged given = TRY(tensor(record.inputIndexes[k]));
    inputs.push_back(
        k < 2 ? TRY(addScalar(given.value, k == 0 ? ElementType::Int64 : ElementType::Bool))
              : given.value);
    TensorType type = value(inputs[k]).type;
    std::ranges::fill(type.shape, kFreeDim);
    const std::string name = body.nameOf(proto.inputs()->Get(k));
    given.value =
        body.parts_.inputs.emplace_back(name, body.addValue({.name = name, .type = type})).value;
    if (k < 2) given.value = TRY(body.addScalar(given.value, ElementType::Int32));
    body.tensors_[proto.inputs()->Get(k)] = given;
  }
  TRY(body.read(proto.nodes(), proto.extraTensorDescribe()));
  if (body.parts_.inputs.size() > count)
    return fail("nothing feeds the input '{}' of its body.", body.parts_.inputs.back().name);
  Types types;
  std::vector<Format> formats;
  for (const int32_t index : *proto.outputs()) {
    TRY(body.addOutput(index));
    types.push_back(
        TensorType::unranked(body.value(body.parts_.outputs.back().value).type.element));
    formats.push_back(body.tensors_.at(index).format);
  }
  body.parts_.outputs[0].value =
      TRY(body.addScalar(body.parts_.outputs[0].value, ElementType::Bool));
  Body loop = TRY(leave("body", body));
  Node& node = addNode(record.name, OnnxOp{"Loop"}, inputs, {types.begin() + 1, types.end()});
  node.bodies = {std::move(loop)};
  for (size_t k = 0; k < record.outputIndexes.size(); ++k)
    TRY(define(record.outputIndexes[k], node.outputs[k], formats[k + 1]));
  return {};
}

}  // namespace lowerdeck::mnn
